id: month-boundaries
title: The end of every month, and the ends of the calendar
topic: Calendars
scope: >-
  Constructed examples. The 31st moved into each month, February under each clause of the leap rule,
  and the first and last years.
contract: month-add
fixtures:
  - {name: end of January, args: [!date 2022-12-31, 1], expected: !date 2023-01-31}
  - {name: end of February, args: [!date 2022-12-31, 2], expected: !date 2023-02-28}
  - {name: end of March, args: [!date 2022-12-31, 3], expected: !date 2023-03-31}
  - {name: end of April, args: [!date 2022-12-31, 4], expected: !date 2023-04-30}
  - {name: end of May, args: [!date 2022-12-31, 5], expected: !date 2023-05-31}
  - {name: end of June, args: [!date 2022-12-31, 6], expected: !date 2023-06-30}
  - {name: end of July, args: [!date 2022-12-31, 7], expected: !date 2023-07-31}
  - {name: end of August, args: [!date 2022-12-31, 8], expected: !date 2023-08-31}
  - {name: end of September, args: [!date 2022-12-31, 9], expected: !date 2023-09-30}
  - {name: end of October, args: [!date 2022-12-31, 10], expected: !date 2023-10-31}
  - {name: end of November, args: [!date 2022-12-31, 11], expected: !date 2023-11-30}
  - {name: end of December, args: [!date 2022-12-31, 12], expected: !date 2023-12-31}
  - {name: February 4, args: [!date 0004-01-31, 1], expected: !date 0004-02-29}
  - {name: February 100, args: [!date 0100-01-31, 1], expected: !date 0100-02-28}
  - {name: February 400, args: [!date 0400-01-31, 1], expected: !date 0400-02-29}
  - {name: February 1600, args: [!date 1600-01-31, 1], expected: !date 1600-02-29}
  - {name: February 1800, args: [!date 1800-01-31, 1], expected: !date 1800-02-28}
  - {name: February 1996, args: [!date 1996-01-31, 1], expected: !date 1996-02-29}
  - {name: February 2020, args: [!date 2020-01-31, 1], expected: !date 2020-02-29}
  - {name: February 2022, args: [!date 2022-01-31, 1], expected: !date 2022-02-28}
  - {name: February 2025, args: [!date 2025-01-31, 1], expected: !date 2025-02-28}
  - {name: February 2200, args: [!date 2200-01-31, 1], expected: !date 2200-02-28}
  - {name: no move, args: [!date 2024-02-29, 0], expected: !date 2024-02-29}
  - {name: first day of the calendar, args: [!date 0001-02-01, -1], expected: !date 0001-01-01}
  - {name: last day of the first year, args: [!date 0001-01-31, 11], expected: !date 0001-12-31}
  - {name: last day of the calendar, args: [!date 9999-10-31, 2], expected: !date 9999-12-31}
  - {name: a century back, args: [!date 2024-06-30, -1200], expected: !date 1924-06-30}
