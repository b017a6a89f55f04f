"""What can be run, what it is asked, and what it answers."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..case import Limits
from ..values import Json, clip

FAULTS = ("error", "crashed", "timeout", "limit")


@dataclass(frozen=True, slots=True)
class Source:
    """Python text that runs confined: a stage, a sample, a mutant or a generator."""

    text: str
    entry: str = "solve"


@dataclass(frozen=True, slots=True)
class Function:
    """The user's own Python code. `target` is a module's name, or the full path of a .py file."""

    target: str
    entry: str
    python: str
    folders: tuple[str, ...] = ()

    @property
    def module(self) -> object:
        """Equal for the functions that one import serves."""
        return self.target, self.python, self.folders


@dataclass(frozen=True, slots=True)
class Command:
    """The user's own program, which speaks JSON Lines."""

    words: tuple[str, ...]
    folder: str
    contract: str
    label: str
    build: tuple[str, ...] = ()


Program = Source | Function | Command


class Call(NamedTuple):
    args: Json
    kwargs: Json = "{}"
    limits: Limits = Limits()


class Answer(NamedTuple):
    """A `value`, an `error` that the subject raised, or a `fault` that kept it from answering.

    The value is text that came from the subject: only `values.decode` tells whether it is sound.
    """

    value: Json | None = None
    output: str = ""
    error: str | None = None
    bases: tuple[str, ...] = ()
    message: str = ""
    traceback: str = ""
    fault: str | None = None
    unloaded: bool = False
    missing: bool = False
    unbound: bool = False
    passed: bool | None = None
    """What a driver's own comparison made of `value`. No subject can set it."""

    @property
    def ends_process(self) -> bool:
        return self.fault not in (None, "error")


class Stopped(Exception):
    """A process ended, or has to be ended, before it answered."""

    def __init__(self, fault: str, message: str, *, idle: bool = False) -> None:
        super().__init__(message)
        self.fault = fault
        self.idle = idle

    def answer(self, output: str) -> Answer:
        return Answer(fault=self.fault, message=str(self), output=output)


def read_failure(fields: Mapping[str, Any] | bytes, output: str) -> Answer:
    """Read a subject's account of an error, believing nothing about its shape."""
    try:
        given = dict(json.loads(fields) if isinstance(fields, bytes) else fields)
        fault = given.get("fault") if given.get("fault") in FAULTS else None
        error = given.get("error")
        if not (isinstance(error, str) or (fault and error is None)):
            raise TypeError
        return Answer(
            output=output,
            error=error and clip(error, 200),
            bases=tuple(clip(str(base), 200) for base in given.get("bases", [])[:100]),
            message=clip(str(given.get("message") or ""), 2**16),
            traceback=clip(str(given.get("traceback") or ""), 8000),
            fault=fault,
            missing=given.get("missing") is True,
            unbound=given.get("unbound") is True,
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        message = 'sent an error that cannot be read; "error" must be the name of its type'
        return Answer(fault="error", message=message, output=output)
