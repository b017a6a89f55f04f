"""All that is known about one missed fixture."""

from collections.abc import Iterator

from ...results import Observation, Result
from ...values import clip
from ..words import rerun_command
from .style import Style, labelled


def miss_lines(
    result: Result, seen: Observation, style: Style, known: bool = False
) -> Iterator[str]:
    case, fixture = result.case, seen.fixture
    variant = f"variant {result.variant}" if len(case.variants) > 1 else ""
    place = " · ".join(filter(None, [case.id, variant, fixture.name, result.subject.name]))
    word, role = (f"known, {seen.outcome}", "expected") if known else (seen.outcome, "bad")
    yield f"{style(word.upper(), role, 'strong')} {style(place, 'strong')}"
    width = 10**6 if style.verbose else 600
    details = {
        "input": clip(fixture.show_input(), width) or "(no arguments)",
        "actual": clip(seen.show_actual(), width),
        "expected": clip(fixture.show_expected(), width),
        "differs": seen.difference,
        "message": seen.message,
        "traceback": seen.traceback,
        "output": seen.output,
        "rerun": rerun_command(result, seen),
    }
    yield from (labelled(label, text) for label, text in details.items() if text)
    yield ""
