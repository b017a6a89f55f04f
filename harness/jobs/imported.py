"""What a subject needs in order to run as a part of a Failure Map program."""

import re
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..case import Case, Fixture, Limits
from ..case.numbering import own_number, renumber
from ..errors import HarnessError
from ..execution import Answer, Command, Program, Runner, Source
from ..execution.driving import Checks, drive
from ..execution.tools import ToolFailure, tools
from ..files import shown

_FUTURE = re.compile(r"(?s:.*^from __future__ import [^\n]*\n)?", re.MULTILINE)


def fitted(runner: Runner, case: Case, variant: str, source: Source, is_sample: bool) -> Source:
    """Give a source its variant's N. A bare function also gets the code that it stands on."""
    own, text = _own_number(case, variant), source.text
    if is_sample and not (own and own_number(text) == own):
        text = _surrounded(runner, case, text)
    if own and own != variant and own_number(text) == own and len(re.findall(r"\bN\b", text)) > 1:
        text = renumber(text, variant)
    return source if text is source.text else replace(source, text=text)


def driver_source(case: Case, variant: str) -> Source:
    """The checks' helpers come from the case, so that no subject can replace them."""
    text = _own_source(case)
    return Source(
        renumber(text, variant) if _own_number(case, variant) else text, case.contract.entry
    )


def driven_answers(
    runner: Runner,
    case: Case,
    variant: str,
    chosen: Sequence[Fixture],
    program: Program,
    codes: dict[str, bytes],
) -> Generator[Answer, None, None]:
    """Answer the `chosen` checks. Those before them run too, since one may set up the next."""
    if isinstance(program, Command) and _surroundings(runner, case)[2]:
        raise HarnessError(
            f"in {case.id}, {case.contract.entry} reads the variant's number N, which "
            f"{program.label} cannot be told; check a Python implementation, or leave the case out"
        )
    try:
        code = _use(runner, "guard", case.checks)
    except ToolFailure as failure:
        raise HarnessError(f"{shown(case.path)}: compiling its checks {failure}") from None
    planned = case.variants[variant]
    names = [fixture.name for fixture in planned]
    limits = [Limits(f.seconds or case.limits.seconds, case.limits.memory_mib) for f in planned]
    source, own = driver_source(case, variant), _own_number(case, variant)
    checks = Checks(source, code, names, limits, own or "", variant)
    with closing(drive(runner, checks, program, codes)) as answers:
        named = zip(names, answers, strict=True)
        for fixture in chosen:
            yield next(answer for name, answer in named if name == fixture.name)


def _own_source(case: Case) -> str:
    return next((stage.source for stage in case.stages.values()), "")


def _own_number(case: Case, variant: str) -> str | None:
    return own_number(_own_source(case)) if variant.isdecimal() else None


def _surrounded(runner: Runner, case: Case, text: str) -> str:
    code, names, _ = _surroundings(runner, case)
    if set(names).isdisjoint(re.findall(r"\w+", text)):
        return text
    future = _FUTURE.match(text)
    assert future
    return future[0] + code + text[future.end() :]


def _surroundings(runner: Runner, case: Case) -> tuple[str, list[str], bool]:
    try:
        code, names, reads_n = _use(runner, "surroundings", _own_source(case), case.contract.entry)
    except ToolFailure:
        return "", [], False  # `reproduce` is the job that reports a stage that does not parse
    return code, names, reads_n


def _use(runner: Runner, *request: str) -> Any:
    """A case's tasks come close together, so a few remembered answers spare most processes."""
    remembered = _memory(request)
    if not remembered:
        with tools(runner) as use:
            remembered.append(use(*request))
    return remembered[0]


@lru_cache(64)
def _memory(request: tuple[str, ...]) -> list[Any]:
    return []
