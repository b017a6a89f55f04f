"""Load one subject and answer its calls.

The harness sends `<entry> <source bytes> <code bytes>`, a newline, the source and its compiled
code, then a line `<seconds> <kwargs> <args>` for each call, parted by tabs, then an empty line.
"""

from __future__ import annotations

import marshal
import os
import sys
from collections.abc import Callable
from time import process_time
from types import ModuleType
from typing import Any

from ...values import TooLarge, decode, encode
from . import driving, importing
from .failures import FILENAME, describe
from .wire import ANSWER_TOO_LARGE, LOADED, MAX_ANSWER_BYTES, STARTED, VALUE, Wire


class Subject:
    def __init__(self, calls: int, wire: Wire) -> None:
        self._calls = open(calls, "rb", 2**13)  # noqa: SIM115 (open until the process ends)
        self._wire = wire
        self._source = ""
        self._loop: Any = None

    def serve(self, settings: dict[str, Any], module: ModuleType | None) -> None:
        wire, pid = self._wire, os.getpid()
        wire.send(STARTED)
        entry, source_size, code_size = self._calls.readline().split()
        self._source = self._calls.read(int(source_size)).decode("utf-8", "surrogatepass")
        code = self._calls.read(int(code_size))
        try:
            if "target" not in settings:
                module = self._execute(code)
            elif module is None:
                module = importing.load(settings["target"], settings["folders"])
            if b":" in entry:
                function = driving.take_role(entry.decode(), module, self._source, self._line())
            else:
                function = importing.find_entry(module, entry.decode())
        except BaseException as error:
            wire.fail(describe(error, self._source, loading=True))
            return
        wire.send(LOADED)
        while len(line := self._calls.readline()) > 1:
            seconds, kwargs, args = line.decode().split("\t")
            answer = self._answer(function, args, kwargs, float(seconds))
            if os.getpid() != pid:  # the subject forked, and its copy came back here too
                return
            if isinstance(answer, str):
                wire.send(VALUE, answer)
            else:
                wire.fail(answer)

    def _line(self) -> driving.Line:
        """Let a driver talk to the harness in the middle of a call."""
        return driving.Line(
            lambda text: self._wire.send(VALUE, text),
            lambda: self._calls.readline().decode().split("\t")[2],
        )

    def _execute(self, code: bytes) -> ModuleType:
        module = sys.modules["subject"] = ModuleType("subject")
        # Marshalling can reorder a constant set, so every source takes that same road.
        code = code or marshal.dumps(compile(self._source, FILENAME, "exec", dont_inherit=True))
        exec(marshal.loads(code), vars(module))
        return module

    def _answer(
        self, function: Callable[..., Any], args: str, kwargs: str, seconds: float
    ) -> str | dict[str, Any]:
        answer: str | dict[str, Any]
        deadline = None
        try:
            positional, named = decode(args), {} if kwargs == "{}" else decode(kwargs)
            deadline = process_time() + seconds
            value = function(*positional, **named)
            if hasattr(type(value), "__await__") or hasattr(type(value), "__anext__"):
                value = self._await(value)
            late = process_time() > deadline
            answer = encode(value)
            if len(answer) > MAX_ANSWER_BYTES:
                raise TooLarge(ANSWER_TOO_LARGE)
        except BaseException as error:
            late = deadline is not None and process_time() > deadline
            answer = describe(error, self._source)
        # The harness looks at the clock now and then. This makes the limit sharp in between.
        return {"fault": "timeout", "message": too_slow(seconds)} if late else answer

    def _await(self, value: Any) -> Any:
        import asyncio

        async def settle(value: Any) -> Any:
            while hasattr(type(value), "__await__"):
                value = await value
            return [item async for item in value] if hasattr(type(value), "__anext__") else value

        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop.run_until_complete(settle(value))


def too_slow(seconds: float) -> str:
    return f"used more than its {seconds:g} s of CPU time"
