"""Roman numerals in their standard spelling, and no other."""

import re
from itertools import pairwise

VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
STANDARD = "M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})"


def validate(numeral):
    if not numeral or not re.fullmatch(STANDARD, numeral):
        problem = "malformed numeral" if set(numeral) <= set(VALUES) else "unknown symbol"
        raise ValueError(f"{problem}: {numeral!r}")


def solve(numeral):
    validate(numeral)
    values = [VALUES[symbol] for symbol in numeral]
    return sum(-value if value < after else value for value, after in pairwise([*values, 0]))
