id: month-december-zero
title: December becomes month zero
topic: Calendars
symptom: Any move that ends in December raises ValueError.
root_cause: >-
  Months count from 1 and remainders from 0, so month 12 divides into one year and month 0.
why_it_matters: >-
  Code that adds a month to today works for eleven months after it is written, and then fails for
  all of November.
scope: >-
  A constructed example. It covers Gregorian dates with no time of day, time zone or business-day
  rule.
contract: month-add
fixtures:
  - {name: within the year, args: [!date 2023-03-10, 4], expected: !date 2023-07-10}
  - {name: into December, args: [!date 2023-11-15, 1], expected: !date 2023-12-15}
  - {name: out of December, args: [!date 2023-12-15, 1], expected: !date 2024-01-15}
  - {name: back into December, args: [!date 2024-01-31, -1], expected: !date 2023-12-31}
  - {name: no move in December, args: [!date 2023-12-31, 0], expected: !date 2023-12-31}
  - {name: back over a new year, args: [!date 2024-02-10, -3], expected: !date 2023-11-10}
stages:
  failing:
    edit:
      - old: "divmod(start.month - 1 + months, 12)"
        new: "divmod(start.month + months, 12)"
      - old: "month_index + 1"
        new: "month_index"
  unsuccessful:
    note: >-
      Reading month 0 as 12 stops the error, but the year has already been carried, so every
      December is a year late.
    edit:
      - old: "divmod(start.month - 1 + months, 12)"
        new: "divmod(start.month + months, 12)"
      - old: "month_index + 1"
        new: "month_index or 12"
  repaired:
    note: Count months from 0 for the division, and add the 1 back afterwards.
    file: repair.py
