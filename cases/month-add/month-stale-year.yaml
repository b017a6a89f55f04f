id: month-stale-year
title: February's length is taken from the starting year
topic: Calendars
symptom: >-
  A year after 29 February 2024 raises ValueError, and two months after 31 December 2023 is a day
  early.
root_cause: The length of the month reached is looked up with the year that the move started in.
why_it_matters: >-
  It takes a late day, a change of year and a leap year together, so anniversaries and renewals fail
  one year in four.
scope: >-
  A constructed example. It covers Gregorian dates with no time of day, time zone or business-day
  rule.
contract: month-add
fixtures:
  - {name: within a leap year, args: [!date 2024-01-31, 1], expected: !date 2024-02-29}
  - {name: a year from a leap day, args: [!date 2024-02-29, 12], expected: !date 2025-02-28}
  - {name: into a leap year, args: [!date 2023-12-31, 2], expected: !date 2024-02-29}
  - {name: back into a leap year, args: [!date 2025-03-30, -13], expected: !date 2024-02-29}
  - {name: leap day to leap day, args: [!date 2024-02-29, 48], expected: !date 2028-02-29}
  - {name: between common years, args: [!date 2022-11-30, 3], expected: !date 2023-02-28}
stages:
  failing:
    edit:
      - old: "day = min(start.day, month_length(year, month))"
        new: "day = min(start.day, month_length(start.year, month))"
  unsuccessful:
    note: >-
      Treating 29 February as the 28th stops the error. The wrong year is still consulted, and a
      leap day is lost even where it would fit.
    edit:
      - old: "day = min(start.day, month_length(year, month))"
        new: |-
          day = min(start.day, month_length(start.year, month))
              if (start.month, start.day) == (2, 29):
                  day = 28
  repaired:
    note: Work out the year first, and look up the length of the month in that year.
    file: repair.py
