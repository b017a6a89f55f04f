"""Semantic Versioning precedence, as the order of one key for each version."""


def identifier_key(identifier):
    if identifier.isdigit():
        return ("number", int(identifier))
    return ("text", identifier)  # "text" sorts after "number"


def precedence(version):
    public = version.partition("+")[0]
    core, _, prerelease = public.partition("-")
    numbers = [int(number) for number in core.split(".")]
    is_release = not prerelease
    identifiers = [identifier_key(identifier) for identifier in prerelease.split(".")]
    return (numbers, is_release, identifiers)


def solve(left, right):
    left_key, right_key = precedence(left), precedence(right)
    return (left_key > right_key) - (left_key < right_key)
