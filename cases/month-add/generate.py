"""Dates near the end of a month, often moved into February or a century year."""

import calendar
import datetime


def generate(rng):
    end_year = rng.choice([rng.randint(1990, 2040), 100 * rng.randint(1, 99), rng.randint(1, 9999)])
    end_month = rng.choice([2, rng.randint(1, 12), rng.randint(1, 12)])
    year = min(max(end_year + rng.choice([0, 0, -1, 1, rng.randint(-30, 30)]), 1), 9999)
    month = rng.randint(1, 12)
    day = rng.choice([28, 29, 30, 31, 31, rng.randint(1, 27)])
    start = datetime.date(year, month, min(day, calendar.monthrange(year, month)[1]))
    return [start, 12 * (end_year - year) + end_month - month]
