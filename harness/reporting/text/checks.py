"""The text of `check`: each miss, any diagnosis, then cases against implementations."""

from collections.abc import Iterator, Sequence

from ...results import Diagnosis, Result, Run
from ..words import count, diagnosis_lines
from .misses import miss_lines
from .style import Style, table

_MISSES_SHOWN = 100
_LONG_MATRIX = 100

Cell = list[Result]
"""The results of one implementation on one case."""


def check_lines(run: Run, style: Style) -> Iterator[str]:
    matrices: dict[str, dict[str, dict[str, Cell]]] = {}
    for result in run.results:
        cells = matrices.setdefault(result.case.contract.id, {}).setdefault(result.case.id, {})
        cells.setdefault(result.subject.name, []).append(result)
    yield from _misses(run, style)
    for diagnosis in run.diagnoses:
        yield from diagnosis_text(diagnosis, style)
    for contract, matrix in matrices.items():
        yield from _matrix(contract, matrix, style)
    total = sum(len(result.fixtures) for result in run.results)
    missed = sum(len(result.misses) for result in run.results)
    subjects = len({(result.case.contract.id, result.subject.name) for result in run.results})
    tally = f"{total - missed:,} passed, {missed:,} missed" if missed else f"{total:,} passed"
    scope = f"{count(len(run.cases), 'case')}, {count(subjects, 'implementation')}"
    yield style(f"{tally} ({scope})", "good" if run.ok else "bad", "strong")


def diagnosis_text(diagnosis: Diagnosis, style: Style) -> Iterator[str]:
    for label, text in diagnosis_lines(diagnosis):
        yield f"{style(label + ':', 'expected', 'strong')} {style(' '.join(text.split()))}"
    yield ""


def _misses(run: Run, style: Style) -> Iterator[str]:
    shown = hidden = 0
    unloaded = set()
    for result in run.results:
        misses = result.misses
        if not result.verdict.loaded:  # one account of that is enough
            misses = [] if result.subject in unloaded else misses[:1]
            unloaded.add(result.subject)
        room = len(misses) if style.verbose else _MISSES_SHOWN - shown
        for miss in misses[:room]:
            yield from miss_lines(result, miss, style)
        shown, hidden = shown + len(misses[:room]), hidden + len(misses[room:])
    if hidden:
        yield f"and {count(hidden, 'more miss', 'more misses')}; --verbose shows them\n"


def _matrix(contract: str, matrix: dict[str, dict[str, Cell]], style: Style) -> Iterator[str]:
    names = list(next(iter(matrix.values())))
    listed = list(matrix)
    if len(listed) > _LONG_MATRIX and not style.verbose:
        missing = (
            c for c in matrix if not all(r.passed for cell in matrix[c].values() for r in cell)
        )
        listed = list(missing)[:_LONG_MATRIX]
    rows = [[style(case), *(_cell(matrix[case][name], style) for name in names)] for case in listed]
    if rest := matrix.keys() - listed:
        together = ([result for case in rest for result in matrix[case][name]] for name in names)
        label = count(len(rest), "more case" if listed else "case")
        rows.append([label, *(_cell(cell, style) for cell in together)])
    yield from table(rows, [style(name) for name in (contract, *names)])
    yield ""


def _cell(results: Sequence[Result], style: Style) -> str:
    total = sum(len(result.fixtures) for result in results)
    missed = sum(len(result.misses) for result in results)
    return style(
        f"{'FAIL' if missed else 'pass'} {total - missed}/{total}", "bad" if missed else "good"
    )
