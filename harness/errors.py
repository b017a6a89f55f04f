"""The one exception that users see, and help with wording it."""

from collections.abc import Iterable, Sequence


class HarnessError(Exception):
    """Bad input, nothing to run, or a failure of the harness itself. Never a verdict."""


def first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + " and more" * (len(names) > 10)


def suggest(word: str, known: Iterable[str]) -> str:
    """Return `; did you mean X?` for the nearest known word, or nothing if none is near."""
    from difflib import get_close_matches

    near = get_close_matches(word, list(known), n=1)
    return f"; did you mean {near[0]}?" if near else ""
