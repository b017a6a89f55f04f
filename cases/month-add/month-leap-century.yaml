id: month-leap-century
title: Every fourth February has 29 days
topic: Calendars
symptom: Moving 31 January 2100 by a month raises ValueError.
root_cause: >-
  The leap-year test asks only whether the year divides by 4, so the code tries to build 29 February
  2100.
why_it_matters: >-
  The short rule holds from 1901 to 2099, which hides it from most tests but not from long leases,
  bonds or historical records.
scope: >-
  A constructed example. It covers Gregorian dates with no time of day, time zone or business-day
  rule.
contract: month-add
fixtures:
  - {name: common year, args: [!date 2023-01-31, 1], expected: !date 2023-02-28}
  - {name: leap year, args: [!date 2024-01-31, 1], expected: !date 2024-02-29}
  - {name: February 2100, args: [!date 2100-01-31, 1], expected: !date 2100-02-28}
  - {name: February 1900, args: [!date 1900-03-31, -1], expected: !date 1900-02-28}
  - {name: February 2000, args: [!date 2000-01-31, 1], expected: !date 2000-02-29}
  - name: four centuries from a leap day
    args: [!date 2000-02-29, 4800]
    expected: !date 2400-02-29
stages:
  failing:
    edit:
      - old: " and (year % 100 != 0 or year % 400 == 0)"
        new: ""
  unsuccessful:
    note: Leaving out every century year cures 1900 and 2100, and takes the leap day from 2000.
    edit:
      - old: "(year % 100 != 0 or year % 400 == 0)"
        new: "year % 100 != 0"
  repaired:
    note: A century year is a leap year only if it divides by 400.
    file: repair.py
