id: month-add
text: |
  Move a date by a number of calendar months. The arguments are start, a date, and months, an
  integer that may be zero or negative. The answer is the date with the same day number in the
  month reached, or that month's last day if it is too short. The calendar is the Gregorian one
  throughout, and both dates lie in the years 1 to 9999.
entry: solve
generator: generate.py
