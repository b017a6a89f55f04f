"""Month arithmetic by counting days, with no knowledge of month lengths or leap years."""

from datetime import timedelta

DAY = timedelta(days=1)


def solve(start, months):
    first = start.replace(day=1)
    hop = 31 * DAY if months > 0 else -DAY
    for _ in range(abs(months)):
        first = (first + hop).replace(day=1)
    day = start.day
    while (first + (day - 1) * DAY).month != first.month:
        day -= 1
    return first.replace(day=day)
