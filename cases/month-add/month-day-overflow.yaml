id: month-day-overflow
title: The 31st spills into the following month
topic: Calendars
symptom: A month after 31 January 2023 is 3 March.
root_cause: >-
  The days are counted on from the first of the month reached, with no check that they fit in it.
why_it_matters: >-
  JavaScript's setMonth and C's mktime both roll over like this, and a monthly bill skips February.
scope: >-
  A constructed example. It covers Gregorian dates with no time of day, time zone or business-day
  rule.
contract: month-add
fixtures:
  - {name: middle of the month, args: [!date 2023-01-15, 1], expected: !date 2023-02-15}
  - {name: into February, args: [!date 2023-01-31, 1], expected: !date 2023-02-28}
  - {name: into a leap February, args: [!date 2024-01-31, 1], expected: !date 2024-02-29}
  - {name: into a month of 30 days, args: [!date 2023-03-31, 1], expected: !date 2023-04-30}
  - {name: back into February, args: [!date 2023-03-30, -1], expected: !date 2023-02-28}
  - {name: day 31 that fits, args: [!date 2023-07-31, 1], expected: !date 2023-08-31}
stages:
  failing:
    edit:
      - old: "day = min(start.day, month_length(year, month))"
        new: "later = datetime.timedelta(days=start.day - 1)"
      - old: "datetime.date(year, month, day)"
        new: "datetime.date(year, month, 1) + later"
  unsuccessful:
    note: >-
      Every month has a 28th, so stopping there never overflows. It also moves days that would have
      fitted.
    edit:
      - old: "day = min(start.day, month_length(year, month))"
        new: "day = min(start.day, 28)"
  repaired:
    note: Hold the day back to the length of the month reached, and no further.
    file: repair.py
