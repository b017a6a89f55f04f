"""The one way to run a subject."""

import os
import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

from ..case import Limits
from ..errors import HarnessError
from ..files import shown
from ..values import decode, encode
from . import commands, confinement
from .keeping import Keeper
from .lanes import Process
from .model import Answer, Call, Command, Function, Program, Source
from .templates import FunctionTemplate, SourceTemplate, Template
from .worker.failures import FILENAME

MAX_RESULT_BYTES = 128 * 2**20
_COMPILER = Source(f"""
import marshal

def solve(texts):
    return list(map(compiled, texts))

def compiled(text):
    try:
        return marshal.dumps(compile(text, {FILENAME!r}, "exec", dont_inherit=True))
    except Exception:
        return b""
""")


class Runner:
    """Owns the processes that run subjects, and ends them on `close`. Threads may share one.

    Confined code cannot read the `hidden` paths, even if they lie among the libraries.
    """

    def __init__(self, hidden: Iterable[str | Path] = ()) -> None:
        self._hidden: list[str] = []
        self.hide(hidden)
        self._templates: dict[object, Template] = {}
        self._keepers: set[Keeper] = set()
        self._built: set[tuple[str, tuple[str, ...]]] = set()
        self._lock, self._build_lock = threading.RLock(), threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.close()

    @staticmethod
    def obstacle() -> str | None:
        """Return why sources cannot be confined on this machine, or None if they can."""
        return confinement.obstacle()

    def answers(
        self, program: Program, calls: Sequence[Call], code: bytes = b""
    ) -> Generator[Answer, None, None]:
        """Yield one answer for each call. A call that ends the process costs only itself.

        Python code starts in a fresh process; `code` is what `compile` made of a source.
        """
        if isinstance(program, Command):
            self._build(program)
            yield from commands.ask(program, calls, self._launch)
            return
        failure = self._import(program)[1] if isinstance(program, Function) else None
        done = size = 0
        while done < len(calls) and not failure:
            with self.start(program, calls[0].limits, code) as process:
                process.send(map(calls.__getitem__, range(done, len(calls))), last=True)
                failure = process.load()
                while done < len(calls) and not failure:
                    answer = process.receive(calls[done].limits)
                    size += len(answer.value or "")
                    if size > MAX_RESULT_BYTES:
                        message = "the answers together are past the limit of 128 MiB"
                        failure = Answer(fault="limit", message=message)
                        break
                    done += 1
                    yield answer
                    if answer.ends_process:
                        break
        if failure:
            if failure.missing and isinstance(program, Function):
                raise _not_found(program, failure)
            yield from [failure] * (len(calls) - done)

    @contextmanager
    def start(
        self, program: Source | Function, limits: Limits, code: bytes = b""
    ) -> Iterator[Process]:
        """Give a fresh process, for calls that depend on earlier answers."""
        if isinstance(program, Source):
            template, text = self._template(None), program.text
        else:
            template, text = self._import(program)[0], ""
        with template.lane() as lane:
            process = Process(lane, program.entry, text, code, limits)
            try:
                yield process
            finally:
                process.close()

    def compile(self, texts: Iterable[str]) -> dict[str, bytes]:
        """Compile many sources in one process, which is far cheaper than each in its own.

        The harness only passes the code on. What fails here is left to each source's own process.
        """
        wanted = [text for text in dict.fromkeys(texts) if len(text) < 2**16]
        if len(wanted) < 2:
            return {}
        [answer] = self.answers(_COMPILER, [Call(encode([wanted]))])
        return dict(zip(wanted, decode(answer.value), strict=True)) if answer.value else {}

    def locate(self, function: Function) -> Path | None:
        """Return the file that a function's module was loaded from, if it loads."""
        template, failure = self._import(function)
        if failure and failure.missing:
            raise _not_found(function, failure)
        return Path(template.file) if template.file else None

    def hide(self, paths: Iterable[str | Path]) -> None:
        """Add to the hidden paths. This must come before the first source runs."""
        self._hidden += sorted({os.path.realpath(path) for path in paths})

    def prepare(self) -> None:
        """Start the template for sources now, so that it gets ready while the caller works."""
        self._template(None)

    def release(self, program: Program) -> None:
        """End the processes that an implementation no longer needs."""
        if isinstance(program, Function):
            with self._lock:
                template = self._templates.pop(program.module, None)
            if template:
                template.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            keepers, templates = list(self._keepers), list(self._templates.values())
            self._templates.clear()
        for keeper in keepers:
            keeper.stop()
        for template in templates:
            template.close()

    def _template(self, function: Function | None) -> Template:
        with self._lock:
            self._refuse_if_closed()
            key = function and function.module
            if key not in self._templates:
                made = FunctionTemplate(function) if function else SourceTemplate(self._hidden)
                self._templates[key] = made
            return self._templates[key]

    def _import(self, function: Function) -> tuple[Template, Answer | None]:
        template = self._template(function)
        failure = template.wait()
        if template.can_be_forked:
            return template, failure
        # The module holds a thread or a connection, so it is imported again for each result.
        with self._lock:
            self._refuse_if_closed()
            if self._templates.get(function.module) is template:
                template.close()
                replacement = FunctionTemplate(function, import_each_time=True)
                replacement.file = template.file
                self._templates[function.module] = replacement
        return self._import(function)

    def _build(self, command: Command) -> None:
        with self._build_lock:
            if command.build and (command.folder, command.build) not in self._built:
                commands.build(command, self._launch)
                self._built.add((command.folder, command.build))

    @contextmanager
    def _launch(self, command: Command, words: Sequence[str]) -> Iterator[Keeper]:
        with self._lock:
            self._refuse_if_closed()
            keeper = commands.start_keeper(command, words)
            self._keepers.add(keeper)
        try:
            yield keeper
        finally:
            keeper.stop()
            keeper.streams.close()
            with self._lock:
                self._keepers.discard(keeper)

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise HarnessError("the run has been closed")


def _not_found(function: Function, failure: Answer) -> HarnessError:
    name = shown(function.target) if function.target.endswith(".py") else function.target
    advice = (
        f"name one, as in {name}:my_function"
        if "function" in failure.message
        else "check its name, or pass --python"
    )
    return HarnessError(f"{name}: {failure.message}; {advice}")
