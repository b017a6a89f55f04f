"""A grading as JUnit XML: a test for each sample.

A sample that fails is a finding and no fault, so it is marked as skipped, like the exit status 0.
"""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from ...jobs.grading import Grading, SampleVerdict
from ...values import printable
from ..privacy import Scrub, scrubber
from . import words


def render(grading: Grading) -> Iterator[str]:
    by_case: dict[str, list[SampleVerdict]] = {}
    for verdict in grading.verdicts:
        by_case.setdefault(verdict.case, []).append(verdict)
    counts = " ".join(f'{key}="{value}"' for key, value in _counts(grading.verdicts).items())
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="harness" {counts}>\n'
    yield _xml(_scores(grading))
    scrub = scrubber()
    for case in grading.run.cases:
        suite = Element("testsuite", _counts(by_case[case.id]), name=case.id)
        suite.extend(
            _test(each, f"{case.contract.id}.{case.id}", scrub) for each in by_case[case.id]
        )
        yield _xml(suite)
    yield "</testsuites>\n"


def _scores(grading: Grading) -> Element:
    suite = Element("testsuite", _counts([]), name="scores")
    properties = SubElement(suite, "properties")
    for k, value in grading.pass_at_k.items():
        SubElement(properties, "property", name=f"pass@{k}", value=str(value))
    lines = [*words.remarks(grading, words.FEW), words.headline(grading)]
    SubElement(suite, "system-out").text = "\n".join(map(printable, lines))
    return suite


def _test(verdict: SampleVerdict, group: str, scrub: Scrub) -> Element:
    test = Element("testcase", classname=group, name=words.name(verdict))
    if miss := verdict.miss:
        message = f"{miss.outcome} on {miss.check!r}, variant {miss.variant}: {scrub(miss.reason)}"
        SubElement(test, "skipped", message=printable(message))
    return test


def _counts(verdicts: Sequence[SampleVerdict]) -> dict[str, str]:
    missed = sum(not verdict.passed for verdict in verdicts)
    return {"tests": str(len(verdicts)), "failures": "0", "errors": "0", "skipped": str(missed)}


def _xml(element: Element) -> str:
    return tostring(element).decode("ascii") + "\n"
