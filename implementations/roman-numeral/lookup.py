"""Roman numerals, looked up among all 3999 standard spellings."""

from itertools import product

PLACES = [
    ["", "M", "MM", "MMM"],
    ["", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"],
    ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"],
    ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"],
]
NUMERALS = {"".join(digits): value for value, digits in enumerate(product(*PLACES)) if value}


def solve(numeral):
    if numeral in NUMERALS:
        return NUMERALS[numeral]
    if numeral.strip("IVXLCDM"):
        raise ValueError(f"unknown symbol in {numeral!r}")
    raise ValueError(f"malformed numeral {numeral!r}")
