"""Run many tasks at once, and give their results back in order."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from itertools import groupby

from ..case import Case
from ..errors import HarnessError
from ..execution import Command, Program, Runner, Source
from ..parallel import Progress, batched, can_fork, cores, map_ahead, process_pool
from ..results import Result, Verdict
from .tasks import Task, run_batch

RunBatch = Callable[[Sequence[Task]], list[Verdict]]

_LARGEST_BATCH = 64
_WORTH_PROCESSES = 400


class Scheduler:
    """Runs tasks on `jobs` lanes. No verdict depends on their number, or on the batching."""

    def __init__(self, cases: Iterable[Case] = (), jobs: int | None = None) -> None:
        """Confined code is kept out of the folders of `cases`."""
        if jobs is not None and jobs < 1:
            raise HarnessError(f"jobs must be 1 or more, not {jobs}")
        self.jobs = jobs or cores()
        self.hidden = tuple({os.path.dirname(case.path) for case in cases})
        self.runner = Runner(self.hidden)

    def __enter__(self) -> "Scheduler":
        return self

    def __exit__(self, *_: object) -> None:
        self.runner.close()

    def run(self, tasks: Sequence[Task], progress: Progress | None = None) -> list[Result]:
        sources = all(isinstance(task.program, Source) for task in tasks)
        results: list[Result] = []
        for result in self.stream(tasks, len(tasks), sources=sources):
            results.append(result)
            if progress:
                progress(len(results), len(tasks))
        return results

    def stream(
        self, tasks: Iterable[Task], total: int, *, sources: bool = True
    ) -> Iterator[Result]:
        """Yield results as they come, holding few tasks at a time. `total` may be an estimate.

        Unless all tasks run `sources`, those of one implementation must be next to each other.
        """
        size = max(1, min(_LARGEST_BATCH, total // (self.jobs * 4)))
        previous: Program | None = None
        with self._pool(sources and total >= _WORTH_PROCESSES) as (pool, run):
            for batch, verdicts in map_ahead(pool, run, _batches(tasks, size), self.jobs * 32):
                if previous and previous != batch[0].program:
                    self.runner.release(previous)
                previous = batch[0].program
                yield from map(Task.result, batch, verdicts)

    @contextmanager
    def _pool(self, is_much: bool) -> Iterator[tuple[Executor, RunBatch]]:
        """Processes spread the judging too. Threads start at once and share slow imports."""
        if is_much and self.jobs > 1 and can_fork():
            Runner.obstacle()  # its imports are then inherited
            with process_pool(self.jobs) as processes:
                yield processes, partial(run_in_worker, self.hidden)
            return
        with ThreadPoolExecutor(self.jobs) as threads:
            try:
                yield threads, partial(run_batch, self.runner)
            except BaseException:
                threads.shutdown(wait=False, cancel_futures=True)
                self.runner.close()  # this ends what the threads are waiting for
                raise


def _batches(tasks: Iterable[Task], size: int) -> Iterator[list[Task]]:
    for program, group in groupby(
        tasks, lambda t: None if isinstance(t.program, Source) else t.program
    ):
        yield from batched(group, sys.maxsize if isinstance(program, Command) else size)


def run_in_worker(hidden: tuple[str, ...], tasks: Sequence[Task]) -> list[Verdict]:
    """Run a batch in a pool's process, whose runner lasts until the process ends."""
    return run_batch(_worker_runner(hidden, os.getpid()), tasks)


@cache
def _worker_runner(hidden: tuple[str, ...], pid: int) -> Runner:
    return Runner(hidden)
