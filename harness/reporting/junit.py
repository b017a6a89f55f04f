"""A run as JUnit XML: a suite for each case, with a failure exactly when the run is not ok."""

from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from ..results import Observation, Outcome, Result, Run
from ..values import clip, printable
from .findings import faults, per_case
from .privacy import Scrub, scrubbed, scrubber
from .words import details, diagnosis_lines, place, rerun_command, score

_VALUE_WIDTH = 2000
_MISSES_SHOWN = 20


class _Test(NamedTuple):
    """`mark` is the element that a test which did not pass gets: failure, error or skipped."""

    group: str
    name: str
    mark: str = ""
    message: str = ""
    text: str = ""
    output: str = ""


def render(run: Run) -> Iterator[str]:
    run, scrub = scrubbed(run), scrubber({})
    # The totals come first in the file, so each suite is kept, but only as its text.
    suites, marks = [], Counter[str]()
    for each in per_case(run):
        tests = [test for result in each.results for test in _tests(each, result, scrub)]
        marks.update(test.mark for test in tests)
        suites += [_suite(each.cases[0].id, tests, run)] if tests else []
    rest = [_Test("stale", entry, "failure", entry) for entry in run.stale]
    if not (run.ok or rest or marks["failure"] or marks["error"]):
        rest = [_Test("harness", "run", "failure", "the run failed; its text says why")]
    marks.update(test.mark for test in rest)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<testsuites name="harness" {_counts(marks)}>\n'
    yield from suites
    if rest:
        yield _suite(rest[0].group, rest, run)
    yield "</testsuites>\n"


def _tests(run: Run, result: Result, scrub: Scrub) -> list[_Test]:
    """An implementation is judged on each fixture, and any other subject on the whole variant."""
    group = f"{result.case.contract.id}.{result.case.id}"
    variant = f" [variant {result.variant}]" if len(result.case.variants) > 1 else ""
    name = result.subject.name + variant
    if result.subject.kind != "implementation":
        return [_whole(run, result, _Test(group, name))]
    return [
        _one(run, result, seen, _Test(group, f"{name}: {seen.fixture.name}"), scrub)
        for seen in result.observations
    ]


def _whole(run: Run, result: Result, test: _Test) -> _Test:
    misses = "\n\n".join(_account(result, seen) for seen in result.misses[:_MISSES_SHOWN])
    if problems := faults(run, result):
        text = "\n\n".join([*problems, misses]).strip()
        return test._replace(mark="failure", message=problems[0], text=text)
    if result.subject.kind == "sample" and misses:
        return test._replace(mark="skipped", message=f"it {score(result)}", text=misses)
    return test._replace(output=f"As intended, it {score(result)}.\n\n{misses}" if misses else "")


def _one(run: Run, result: Result, seen: Observation, test: _Test, scrub: Scrub) -> _Test:
    if seen.passed:
        return test._replace(output=seen.output)
    lines = [_account(result, seen), f"rerun: {scrub(rerun_command(result, seen))}"]
    for diagnosis in run.diagnoses:
        if diagnosis.implementation == result.subject.name:
            lines += [f"{label}: {text}" for label, text in diagnosis_lines(diagnosis)]
    message = seen.difference or ": ".join(filter(None, [seen.error or seen.outcome, seen.message]))
    mark = "failure" if seen.outcome is Outcome.FAILED else "error"
    if run.excuses(result, seen):
        mark, message = "skipped", f"known to the baseline: {message}"
    return test._replace(mark=mark, message=message, text="\n".join(lines))


def _account(result: Result, seen: Observation) -> str:
    lines = [f"{label}: {text.rstrip()}" for label, text in details(seen, _VALUE_WIDTH)]
    return "\n".join([f"{seen.outcome.upper()} {place(result, seen.fixture.name)}", *lines])


def _suite(name: str, tests: Sequence[_Test], run: Run) -> str:
    counts = _counts(Counter(test.mark for test in tests))
    head = f'<testsuite name={_attribute(name)} {counts} timestamp="{run.recorded_at[:19]}">\n'
    return "".join([head, *map(_testcase, tests), "</testsuite>\n"])


def _counts(marks: Counter[str]) -> str:
    return (
        f'tests="{marks.total()}" failures="{marks["failure"]}" errors="{marks["error"]}" '
        f'skipped="{marks["skipped"]}"'
    )


def _testcase(test: _Test) -> str:
    head = f"  <testcase classname={_attribute(test.group)} name={_attribute(test.name)}"
    body = f"<system-out>{_text(test.output)}</system-out>" if test.output else ""
    if test.mark:
        message = _attribute(clip(test.message, 300))
        body = f"<{test.mark} message={message}>{_text(test.text)}</{test.mark}>{body}"
    return f"{head}>{body}</testcase>\n" if body else f"{head}/>\n"


def _attribute(text: str) -> str:
    return f'"{_ascii(escape(printable(text)))}"'


def _text(text: str) -> str:
    return _ascii(escape(printable(text, keep="\n\t"), quote=False))


def _ascii(text: str) -> str:
    """The declared encoding then holds whatever the encoding of stdout is."""
    return text.encode("ascii", "xmlcharrefreplace").decode()
