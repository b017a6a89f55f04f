"""Start a template, and lend out its lanes."""

import json
import os
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..case import Limits
from ..errors import HarnessError
from . import confinement
from .keeping import Keeper
from .lanes import Lane
from .messages import Ended, Messages
from .model import Answer, Function, Stopped, read_failure
from .watchdog import Watchdog, describe_exit
from .worker.wire import LOADED

_IMPORT_LIMITS = Limits(seconds=60, memory_mib=2**24)
_IMPORT_PATIENCE = 30
REPEATABLE = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}


class Template:
    """Starts in the background; the first use waits for it."""

    def __init__(
        self, python: Sequence[str], settings: Mapping[str, Any], environment: Mapping[str, str]
    ) -> None:
        self._marker = b"\0" + os.urandom(8).hex().encode()
        self._control, far_end = socket.socketpair()
        self._python = python[0]
        with far_end:
            settings = {**settings, "control": far_end.fileno(), "marker": self._marker}
            self._keeper = Keeper([*python, "-u"], settings, environment)
        self._lock = threading.RLock()
        self._idle: list[Lane] = []
        self._starting = True
        self._failure: Answer | None = None
        self.file: str | None = None
        self.can_be_forked = True

    def wait(self) -> Answer | None:
        """Wait until the template is ready. If its import failed, return that answer."""
        with self._lock:
            if self._starting and self._control.fileno() >= 0:
                self._failure, self._starting = self._listen(), False
            return self._failure

    @contextmanager
    def lane(self) -> Iterator[Lane]:
        with self._lock:
            lane = self._idle.pop() if self._idle else self._new_lane()
        try:
            yield lane
        finally:
            if lane.broken or self._control.fileno() < 0:
                lane.control.close()
            else:
                self._idle.append(lane)

    def close(self) -> None:
        self._keeper.stop()
        with self._lock:
            if self._control.fileno() >= 0:
                self._keeper.streams.close()
            for connection in (self._control, *(lane.control for lane in self._idle)):
                connection.close()
            self._idle.clear()

    def _listen(self) -> Answer | None:
        messages = Messages(self._keeper.streams, self._marker, self._keeper.has_ended)
        started = False
        try:
            while True:
                messages.wait(Watchdog(self._keeper.measure, _IMPORT_LIMITS, _IMPORT_PATIENCE))
                kind, text, output = messages.ready.popleft()
                if kind == LOADED:
                    ready = json.loads(text)
                    self.file = ready.get("file", self.file)
                    self.can_be_forked = ready.get("forks", True)
                    return None
                if started:
                    return read_failure(text, output)._replace(unloaded=True)
                started = True
        except (Ended, Stopped) as error:
            ended = describe_exit(self._keeper.stop())
            stop = error if isinstance(error, Stopped) else Stopped("crashed", ended)
            failure = stop.answer(messages.take_output())._replace(unloaded=True)
        if not started:
            raise HarnessError(
                f"cannot start a worker with {self._python}, which must be Python 3.9 or newer: "
                f"it {failure.message}\n{failure.output}"
            )
        return failure

    def _new_lane(self) -> Lane:
        return self._fork_lane({}, [])

    def _fork_lane(self, request: Mapping[str, Any], ruleset: Sequence[int]) -> Lane:
        if failure := self.wait():
            raise HarnessError(f"cannot start a worker: it {failure.message}\n{failure.output}")
        control, far_end = socket.socketpair()
        try:
            with far_end:
                socket.send_fds(
                    self._control, [json.dumps(request).encode()], [far_end.fileno(), *ruleset]
                )
            return Lane(control, self._marker, request.get("folder"), confined=bool(ruleset))
        except BaseException as error:
            control.close()
            if isinstance(error, OSError):
                raise HarnessError(f"cannot reach a worker: {error.strerror}") from None
            raise


class FunctionTemplate(Template):
    """Imports an implementation, with the user's rights and environment."""

    def __init__(self, function: Function, *, import_each_time: bool = False) -> None:
        settings = {
            "target": function.target,
            "folders": list(function.folders),
            "import_each_time": import_each_time,
        }
        super().__init__([function.python], settings, {**os.environ, **REPEATABLE})


class SourceTemplate(Template):
    """Serves sources: each lane has a scratch folder, and is confined where the kernel can."""

    def __init__(self, hidden: Sequence[str]) -> None:
        self._hidden = hidden
        self._scratch = tempfile.mkdtemp(prefix="harness-")
        environment = {
            **REPEATABLE,
            **{k: v for k, v in os.environ.items() if k in ("LD_LIBRARY_PATH", "PYTHONHOME")},
            "LC_ALL": "C.UTF-8",
            "TZ": "UTC",
            "LD_BIND_NOW": "1",  # or each fork would look up the same C functions again
            "MALLOC_ARENA_MAX": "1",  # or each thread takes 64 MiB of the limited address space
        }
        settings = {"scratch": self._scratch, "packages": confinement.package_folders()}
        super().__init__([sys.executable, "-S", "-Wignore::SyntaxWarning"], settings, environment)

    def _new_lane(self) -> Lane:
        folder = tempfile.mkdtemp(dir=self._scratch)
        if confinement.obstacle():
            return self._fork_lane({"folder": folder}, [])
        request = {"folder": folder, "filters": confinement.filters()}
        with confinement.ruleset(folder, self._hidden) as ruleset:
            lane = self._fork_lane(request, [ruleset])
        try:
            confinement.prove(lane, outside=self._scratch)
        except BaseException:
            lane.control.close()
            raise
        return lane
