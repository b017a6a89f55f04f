"""A task is one subject on one variant. Every job runs its subjects through `run_batch`."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from ..case import Case, Fixture, Stage
from ..errors import HarnessError
from ..execution import Answer, Call, Command, Program, Runner, Source
from ..results import Result, Subject, Verdict, judge
from . import imported
from .selection import Selected


class Task(NamedTuple):
    case: Case
    variant: str
    fixtures: Sequence[Fixture]
    subject: Subject
    program: Program
    stop_at_miss: bool = False

    def calls(self) -> list[Call]:
        """All that the subject is told of the fixtures."""
        limits = self.case.limits
        return [
            Call(
                f.args_json,
                f.kwargs_json,
                limits._replace(seconds=f.seconds) if f.seconds else limits,
            )
            for f in self.fixtures
        ]

    def judge(self, answers: Iterable[Answer]) -> Verdict:
        compare, stop = self.case.contract.compare, self.stop_at_miss
        return judge(self.subject.sha256, self.fixtures, answers, compare, stop_at_miss=stop)

    def result(self, verdict: Verdict) -> Result:
        fixtures = self.fixtures
        if self.stop_at_miss and not all(each.passed for each in verdict.notable.values()):
            fixtures = fixtures[: max(verdict.notable) + 1]
        # A verdict from another process comes with its own copies of the fixtures.
        notable = {
            index: seen
            if seen.fixture is fixtures[index]
            else seen._replace(fixture=fixtures[index])
            for index, seen in verdict.notable.items()
        }
        verdict = verdict._replace(notable=notable) if notable else verdict
        return Result(self.case, self.variant, fixtures, self.subject, verdict)


def stage_task(selected: Selected, stage: Stage) -> Task:
    subject = Subject("stage", stage.name, stage.sha256, stage.program_sha256)
    return Task(*selected, subject, Source(stage.source, selected.case.contract.entry))


def run_batch(runner: Runner, tasks: Sequence[Task]) -> list[Verdict]:
    """Run and judge tasks in order. A command's tasks must come as a batch of their own."""
    if isinstance(command := tasks[0].program, Command):
        calls = [call for task in tasks if not task.case.checks for call in task.calls()]
        together = runner.answers(command, calls)
        return [
            _run(runner, task, {})
            if task.case.checks
            else task.judge(list(islice(together, len(task.fixtures))))
            for task in tasks
        ]
    tasks = [_fitted(runner, task) if task.case.from_program else task for task in tasks]
    sources = [task.program for task in tasks if isinstance(task.program, Source)]
    sources += [imported.driver_source(t.case, t.variant) for t in tasks if t.case.checks]
    codes = runner.compile(source.text for source in sources)
    return [_run(runner, task, codes) for task in tasks]


def _fitted(runner: Runner, task: Task) -> Task:
    if not isinstance(task.program, Source):
        return task
    is_sample = task.subject.kind == "sample"
    source = imported.fitted(runner, task.case, task.variant, task.program, is_sample)
    return task._replace(program=source)


def _run(runner: Runner, task: Task, codes: dict[str, bytes]) -> Verdict:
    case, variant, fixtures, _, program, _ = task
    if case.checks:
        answers = imported.driven_answers(runner, case, variant, fixtures, program, codes)
    else:
        code = codes.get(program.text, b"") if isinstance(program, Source) else b""
        answers = runner.answers(program, task.calls(), code)
    with closing(answers):
        return task.judge(answers)


def require_confinement(what: str, trust: bool) -> None:
    """Refuse to run a stranger's code unconfined, unless the user has vouched for it."""
    if not trust and (obstacle := Runner.obstacle()):
        raise HarnessError(
            f"{what} would run with your full rights, because this machine cannot confine code "
            f"({obstacle}); read the code and pass --trust, or use Linux 5.13 or newer"
        )


def require_confinement_of_imports(cases: Iterable[Case], trust: bool) -> None:
    if first := next((case for case in cases if case.imported), None):
        require_confinement(f"the imported case {first.id}", trust)
