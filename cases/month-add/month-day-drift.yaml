id: month-day-drift
title: Stepping a month at a time forgets the day
topic: Calendars
symptom: Two months after 31 January 2023 is 28 March.
root_cause: >-
  A move of several months is made as several moves of one, so a day that February cut short never
  grows back.
why_it_matters: >-
  A schedule that works out each due date from the one before drifts to the 28th and stays there.
scope: >-
  A constructed example. It covers Gregorian dates with no time of day, time zone or business-day
  rule.
contract: month-add
fixtures:
  forwards:
    - {name: one step, args: [!date 2023-01-31, 1], expected: !date 2023-02-28}
    - {name: the 31st through February, args: [!date 2023-01-31, 2], expected: !date 2023-03-31}
    - {name: the 30th through February, args: [!date 2023-01-30, 2], expected: !date 2023-03-30}
    - {name: from the end of a short month, args: [!date 2023-04-30, 1], expected: !date 2023-05-30}
    - {name: a year from the 15th, args: [!date 2023-01-15, 12], expected: !date 2024-01-15}
  backwards:
    - {name: one step, args: [!date 2023-03-31, -1], expected: !date 2023-02-28}
    - {name: the 31st through April, args: [!date 2023-05-31, -2], expected: !date 2023-03-31}
    - {name: the 29th through February, args: [!date 2023-03-29, -2], expected: !date 2023-01-29}
    - {name: from the end of February, args: [!date 2023-02-28, -1], expected: !date 2023-01-28}
    - {name: a year from the 15th, args: [!date 2023-01-15, -12], expected: !date 2022-01-15}
stages:
  failing:
    edit:
      - old: "def solve(start, months):"
        new: |-
          def solve(start, months):
              for _ in range(abs(months)):
                  start = move(start, 1 if months > 0 else -1)
              return start


          def move(start, months):
  unsuccessful:
    note: >-
      Keeping the last day of a month as the last day brings the 31st back. It also turns the 30th
      into the 31st.
    edit:
      - old: "def solve(start, months):"
        new: |-
          def solve(start, months):
              for _ in range(abs(months)):
                  start = move(start, 1 if months > 0 else -1)
              return start


          def move(start, months):
      - old: "day = min(start.day, month_length(year, month))"
        new: |-
          at_end = start.day == month_length(start.year, start.month)
              day = min(31 if at_end else start.day, month_length(year, month))
  repaired:
    note: Find the month in one step from the original date, and shorten the day once.
    file: repair.py
