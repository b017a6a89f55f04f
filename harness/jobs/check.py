"""Regression-check implementations against the fixtures of their contracts."""

import os
from collections.abc import Iterable, Mapping, Sequence

from ..errors import HarnessError
from ..execution import Runner
from ..parallel import Progress
from ..results import Run
from .diagnosis import diagnose
from .implementations import Implementation, assign
from .scheduling import Scheduler
from .selection import Cases, Selected, cases_of, resolve_cases, select
from .tasks import Task

Spec = str | os.PathLike[str]


def check(
    cases: Cases = None,
    implementations: Spec | Iterable[Spec] | None = None,
    *,
    python: Spec | None = None,
    variant: str | None = None,
    keyword: str | None = None,
    fixture: str | None = None,
    jobs: int | None = None,
    trust: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Do what `harness check` does. The run is `ok` if every implementation passes every fixture.

    `implementations` are named as after `-i`; the default is all of the project's. Raises
    `HarnessError` where the command would exit 2.
    """
    resolved = resolve_cases(cases, jobs)
    selected = select(resolved, variant, keyword, fixture)
    if isinstance(implementations, (str, os.PathLike)):
        implementations = [implementations]
    specs = None if implementations is None else list(implementations)
    # Filters must not change which contract an implementation is taken to be for.
    contracts = [case.contract.id for case in (cases_of(selected) if specs is None else resolved)]
    assigned = assign(specs, list(dict.fromkeys(contracts)), os.fspath(python) if python else None)
    if lacking := [contract for contract, found in assigned.items() if not found]:
        raise HarnessError(
            f"no implementation of {', '.join(lacking[:10])}{' and more' * (len(lacking) > 10)}; "
            f"put one in implementations/{lacking[0]}/, or name one with -i"
        )
    selected = [each for each in selected if each.case.contract.id in assigned]
    if not selected:
        raise HarnessError("nothing to run: no selected fixture is for these implementations")
    chosen = cases_of(selected)
    with Scheduler(chosen, jobs) as scheduler:
        results = scheduler.run(
            implementation_tasks(selected, assigned, scheduler.runner), progress
        )
        diagnoses = diagnose(results, scheduler, trust)
    return Run(all(result.passed for result in results), chosen, results, diagnoses=diagnoses)


def implementation_tasks(
    selected: Sequence[Selected], assigned: Mapping[str, Sequence[Implementation]], runner: Runner
) -> list[Task]:
    by_contract: dict[str, list[Selected]] = {}
    for each in selected:
        by_contract.setdefault(each.case.contract.id, []).append(each)
    tasks = []
    for contract, variants in by_contract.items():
        for implementation in assigned.get(contract, ()):
            program = implementation.program(variants[0].case.contract)
            subject = implementation.subject(program, runner)
            tasks += [Task(*each, subject, program) for each in variants]
    return tasks
