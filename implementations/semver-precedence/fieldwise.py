"""Version precedence, decided at the first field that differs."""

import re

VERSION = re.compile(r"(\d+)\.(\d+)\.(\d+)(?:-([^+]+))?(?:\+.+)?")


def compare(a, b):
    return 0 if a == b else -1 if a < b else 1


def compare_fields(a, b):
    if a.isdigit() and b.isdigit():
        return compare(int(a), int(b))
    return compare(b.isdigit(), a.isdigit()) or compare(a, b)


def compare_lists(left, right):
    for a, b in zip(left, right, strict=False):
        if order := compare_fields(a, b):
            return order
    return compare(len(left), len(right))


def solve(left, right):
    *left_core, left_pre = VERSION.fullmatch(left).groups()
    *right_core, right_pre = VERSION.fullmatch(right).groups()
    if order := compare_lists(left_core, right_core):
        return order
    if left_pre and right_pre:
        return compare_lists(left_pre.split("."), right_pre.split("."))
    return compare(left_pre is None, right_pre is None)
