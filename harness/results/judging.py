"""The one way to judge an answer."""

from collections.abc import Iterable, Sequence

from ..case import Fixture
from ..case.digests import fixtures_json, sha256
from ..execution import Answer
from ..values import (
    Compare,
    Json,
    TooLarge,
    Unencodable,
    canonical,
    clip,
    decode,
    difference,
    encode,
)
from .model import Observation, Outcome, Verdict

_KEPT_MESSAGE = 2000


def judge(
    subject_sha256: str,
    fixtures: Sequence[Fixture],
    answers: Iterable[Answer],
    compare: Compare,
    *,
    stop_at_miss: bool = False,
) -> Verdict:
    """Judge one answer for each fixture. With `stop_at_miss`, stop at the first miss."""
    notable: dict[int, Observation] = {}
    seen: list[Json] = []
    loaded = True
    for index, (fixture, answer) in enumerate(zip(fixtures, answers, strict=True)):
        value = answer.value
        if (
            value
            and value == fixture.expected_json
            and not answer.output
            and answer.passed is not False
        ):
            seen.append(f'["passed",{canonical(value)}]')
            continue
        notable[index] = observation = observe(fixture, answer, compare)
        seen.append(f'["{observation.outcome}",{canonical(observation.actual_json)}]')
        loaded = loaded and not (answer.unloaded and index == 0)
        if stop_at_miss and not observation.passed:
            fixtures = fixtures[: index + 1]
            break
    return Verdict(result_digest(subject_sha256, fixtures_json(fixtures), seen), notable, loaded)


def result_digest(subject_sha256: str, fixtures: Json, observations: Iterable[Json]) -> str:
    """Digest canonical fixtures and the canonical `[outcome, actual]` of each."""
    listed = ",".join(observations)
    return sha256(
        f'{{"fixtures":{fixtures},"observations":[{listed}],"subject":"{subject_sha256}"}}'
    )


def observe(fixture: Fixture, answer: Answer, compare: Compare) -> Observation:
    """`compare` is the contract's; the fixture's own comes first."""
    if answer.passed is not None:
        outcome = Outcome.PASSED if answer.passed else Outcome.FAILED
        return Observation(
            fixture, outcome, answer.value, None, "", answer.message, "", answer.output
        )
    if answer.value is not None:
        return _observe_value(fixture, answer.value, answer.output, fixture.compare or compare)
    message = clip(answer.message, _KEPT_MESSAGE)
    seen = Observation(
        fixture, Outcome.ERROR, None, answer.error, message, "", answer.traceback, answer.output
    )
    if answer.fault:
        outcome = Outcome(answer.fault)
        if answer.unloaded:
            message = f"did not load: {message}"
        elif answer.unbound:
            message = f"the arguments do not fit: {message}{_binding_hint(fixture)}"
        return seen._replace(outcome=outcome, message=message)
    if not fixture.raises:
        return seen._replace(raised=True)
    wanted = fixture.raises if fixture.raises is True else fixture.raises.rpartition(".")[2]
    if wanted is not True and wanted != answer.error and wanted not in answer.bases:
        problem = f"raised {answer.error}, expected {fixture.raises}"
    elif fixture.message not in answer.message:
        problem = f"the error's text lacks {fixture.message!r}"
    else:
        return Observation(
            fixture, Outcome.PASSED, None, answer.error, message, output=answer.output, raised=True
        )
    return seen._replace(outcome=Outcome.FAILED, difference=problem, raised=True)


def _observe_value(fixture: Fixture, text: str, output: str, compare: Compare) -> Observation:
    try:
        actual = decode(text)
        text = encode(actual)
    except Unencodable as error:
        outcome = Outcome.LIMIT if isinstance(error, TooLarge) else Outcome.ERROR
        return Observation(fixture, outcome, message=clip(str(error), _KEPT_MESSAGE), output=output)
    if fixture.raises:
        problem: str | None = f"returned a value, expected {fixture.show_expected()}"
    else:
        problem = difference(actual, fixture.expected, compare)
    outcome = Outcome.PASSED if problem is None else Outcome.FAILED
    return Observation(fixture, outcome, text, None, "", problem or "", "", output)


def _binding_hint(fixture: Fixture) -> str:
    args = fixture.args
    if fixture.driven or len(args) != 1 or not isinstance(args[0], (list, dict)):
        return ""
    several = "args" if isinstance(args[0], list) else "kwargs"
    return f"; `input` is one argument, so use `{several}` to pass several"


def same_answer(one: Observation, other: Observation, compare: Compare) -> bool:
    """Whether two subjects gave the same value, or raised the same error, on one fixture."""
    if one.raised or other.raised:
        return one.raised and other.raised and one.error == other.error
    if one.value_json is None or other.value_json is None:
        return False
    if one.value_json == other.value_json:
        return True
    return difference(one.actual, other.actual, one.fixture.compare or compare) is None
