"""Wording that every format shares."""

import shlex

from ..files import shown
from ..results import Diagnosis, Observation, Result
from ..values import printable

STAGE_HEADINGS = {
    "failing": "1 / The failure",
    "unsuccessful": "2 / The unsuccessful fix",
    "repaired": "3 / The verified repair",
}
COLUMNS = ("Boundary fixture", "Actual", "Expected", "Outcome")
_STAGE_NAMES = {"failing": "the failing stage", "unsuccessful": "the unsuccessful fix"}


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def row(seen: Observation) -> tuple[str, str, str, str]:
    """Return the cells under `COLUMNS`."""
    fixture = seen.fixture
    return fixture.name, seen.show_actual(), fixture.show_expected(), seen.outcome.capitalize()


def rerun_command(result: Result, seen: Observation) -> str:
    """Return the command that runs this one fixture again, from the current folder."""
    case, subject = result.case, result.subject
    words = ["harness", "reproduce" if subject.kind == "stage" else "check", shown(case.path)]
    words += [*subject.options, *(["--variant", result.variant] if len(case.variants) > 1 else [])]
    return shlex.join([*words, "--fixture", printable(seen.fixture.name)])


def diagnosis_lines(diagnosis: Diagnosis) -> list[tuple[str, str]]:
    """Return labelled lines: the finding, then what the case knows about that bug."""
    case, name, stages = diagnosis
    which = " and of ".join(_STAGE_NAMES[stage] for stage in stages)
    alike = ", which these fixtures cannot tell apart" if len(stages) > 1 else ""
    notes = {name: stage.note for name, stage in case.stages.items()}
    lines = [
        ("Diagnosis", f"the wrong answers of {name} are those of {which} of {case.id}{alike}."),
        ("Root cause", case.root_cause),
        ("Unsuccessful approach", notes["unsuccessful"] if "unsuccessful" in stages else ""),
        ("Repair", notes.get("repaired", "")),
    ]
    return [(label, text.strip()) for label, text in lines if text]
