"""Fork a fresh process for each result. A lane itself never sees a source or an argument."""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import os
import random
import resource
import socket
import stat
import struct
import sys
from types import ModuleType
from typing import Any, NoReturn

from .keeper import adopt_orphans, end_children
from .subject import Subject
from .wire import NUMBER, Wire

_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, _PR_SET_NO_NEW_PRIVS = 22, 2, 38
_LANDLOCK_RESTRICT_SELF = 446
_PIPES = struct.Struct("ii")

OWN_PID = 0x7FED_CBA9
"""Stands in the subjects' filter for the process id, which is known only after the fork."""


def main(settings: dict[str, Any], descriptors: list[int], module: ModuleType | None) -> NoReturn:
    control = socket.socket(fileno=descriptors[0])
    try:
        lane = _Lane(settings, module)
        if "filters" in settings:
            lane.confine(descriptors[1], *map(bytes.fromhex, settings["filters"]))
        control.sendall(NUMBER.pack(os.getpid()))
        lane.serve(control)
    except Exception as error:
        control.sendall(NUMBER.pack(0) + f"{type(error).__name__}: {error}".encode())
    finally:
        os._exit(1)


class _Filter:
    """A seccomp program that is ready to install with one system call."""

    def __init__(self, libc: ctypes.CDLL, program: bytes) -> None:
        self._program = bytearray(program)
        self._pid_slots = [
            at for at in range(4, len(program), 8) if NUMBER.unpack_from(program, at)[0] == OWN_PID
        ]
        address = ctypes.addressof(ctypes.c_char.from_buffer(self._program))
        self._header = struct.pack("HP", len(program) // 8, address)
        self._prctl = libc.prctl

    def install(self, pid: int) -> None:
        for slot in self._pid_slots:
            NUMBER.pack_into(self._program, slot, pid)
        _checked(self._prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, self._header, 0, 0), "seccomp")


def _checked(status: int, what: str) -> None:
    if status:
        raise OSError(ctypes.get_errno(), f"{what}: {os.strerror(ctypes.get_errno())}")


class _Lane:
    def __init__(self, settings: dict[str, Any], module: ModuleType | None) -> None:
        self._settings = settings
        self._module = module
        self._filter: _Filter | None = None
        self._fork = os.fork
        self._random = random.getstate()
        self._offsets = _file_offsets() if module else {}
        self._memory = _memory_in_use(resource.RLIMIT_DATA)
        if folder := settings.get("folder"):
            os.chdir(folder)
            os.environ.update(HOME=folder, TMPDIR=folder)
        if sys.platform == "linux":
            os.setsid()  # so that a subject that signals its group spares the other lanes
            adopt_orphans()

    def confine(self, ruleset: int, lane_filter: bytes, subject_filter: bytes) -> None:
        libc = ctypes.PyDLL(None, use_errno=True)
        # Shared mappings escape RLIMIT_DATA, so confined code has its address space limited.
        self._memory = _memory_in_use(resource.RLIMIT_AS)
        for limit, most in ((resource.RLIMIT_FSIZE, 64 * 2**20), (resource.RLIMIT_NOFILE, 64)):
            _lower(limit, most)
        _checked(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "no_new_privs")
        _checked(libc.syscall(_LANDLOCK_RESTRICT_SELF, ruleset, 0), "Landlock")
        os.close(ruleset)
        _Filter(libc, lane_filter).install(os.getpid())
        self._filter = _Filter(libc, subject_filter)
        # With one thread and only our own modules, os.fork's 0.2 ms of repairs mend nothing.
        self._fork = libc.fork

    def serve(self, control: socket.socket) -> NoReturn:
        fork, descriptor, may_have_children = self._fork, control.fileno(), self._filter is None
        while pid := fork():
            if pid < 0:
                _checked(pid, "fork")
            os.write(descriptor, NUMBER.pack(pid))
            status = os.waitpid(pid, 0)[1]
            if may_have_children:
                end_children()
            os.write(descriptor, NUMBER.pack(status))
        try:
            self._become_subject(control)
        finally:
            os._exit(70)

    def _become_subject(self, control: socket.socket) -> None:
        request, attached, _, _ = control.recvmsg(NUMBER.size, socket.CMSG_SPACE(_PIPES.size))
        calls, answers = _PIPES.unpack(attached[0][2])
        os.close(control.fileno())
        os.dup2(answers, 1)
        os.dup2(answers, 2)
        limit, in_use = self._memory
        _lower(limit, in_use + NUMBER.unpack(request)[0] * 2**20)
        if self._filter:
            self._filter.install(os.getpid())
        else:
            random.setstate(self._random)
            for pipe in (calls, answers):
                os.set_inheritable(pipe, False)
            for descriptor, offset in self._offsets.items():
                os.lseek(descriptor, offset, os.SEEK_SET)
        Subject(calls, Wire(answers, self._settings["marker"])).serve(self._settings, self._module)
        os._exit(0)


def _lower(limit: int, most: int) -> None:
    try:  # noqa: SIM105 (this runs in every fork)
        resource.setrlimit(limit, (most, most))
    except (ValueError, OSError):
        pass  # the limit is lower already, or this is macOS; the harness watches memory too


def _memory_in_use(limit: int) -> tuple[int, int]:
    """Pair a limit with what counts against it before the subject has done anything."""
    with contextlib.suppress(OSError), open("/proc/self/statm") as file:
        pages = file.read().split()[0 if limit == resource.RLIMIT_AS else 5]
        return limit, int(pages) * resource.getpagesize()
    return limit, 2**46


def _file_offsets() -> dict[int, int]:
    """Files that the import left open share their position between forks."""
    offsets = {}
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            readable = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
            if readable and stat.S_ISREG(os.fstat(descriptor).st_mode):
                offsets[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
    return offsets
