"""Run the stages of cases, and say whether each case reproduces."""

from dataclasses import replace
from functools import partial

from ..errors import HarnessError
from ..parallel import Progress
from ..results import Run, Status
from ..results.reproduction import assess
from .scheduling import Scheduler
from .selection import Cases, cases_of, resolve_cases, select
from .tasks import require_confinement_of_imports, stage_task


def reproduce(
    cases: Cases = None,
    *,
    variant: str | None = None,
    keyword: str | None = None,
    fixture: str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    trust: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Do what `harness reproduce` does. The run is `ok` unless a case does not reproduce.

    `scheduler` is the address of a Dask scheduler to run on. Raises `HarnessError` where the
    command would exit 2.
    """
    selected = select(resolve_cases(cases, jobs), variant, keyword, fixture)
    chosen = cases_of(selected)
    tasks = [stage_task(each, stage) for each in selected for stage in each.case.stages.values()]
    if not tasks:
        which = f"{chosen[0].id} has" if len(chosen) == 1 else "the selected cases have"
        raise HarnessError(f"{which} no stages to reproduce; `harness check` runs implementations")
    imported = [case for case in chosen if case.stages and case.imported]
    with Scheduler(chosen, jobs, address=scheduler) as pool:
        if len(tasks) < 100 and scheduler is None:
            pool.runner.prepare()
        pool.require(partial(require_confinement_of_imports, imported[:1], trust))
        run = Run(True, chosen, pool.run(tasks, progress), confined=pool.confined)
    results = run.by_case()
    reproductions = {case.id: assess(case, results[case.id]) for case in chosen}
    ok = all(each.status is not Status.NOT_REPRODUCED for each in reproductions.values())
    return replace(run, ok=ok, reproductions=reproductions)
