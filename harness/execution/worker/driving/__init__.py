"""The parts that a process plays for an imported program, other than an ordinary subject.

An entry of the form `role:setting...` chooses one:

    tool      reads or runs a program for the harness, which never parses a stranger's code itself
    driver    runs a case's checks on top of the case's own source
    callee    is the subject that a driver calls, by way of the harness
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from . import guarding, native, surroundings, survey
from .callee import Callee
from .driver import Driver, Line

__all__ = ["Line", "take_role"]

_TOOLS: dict[str, Any] = {
    "survey": survey.survey,
    "surroundings": surroundings.surroundings,
    "guard": guarding.guard,
    "run": native.run,
}


def take_role(entry: str, module: ModuleType, source: str, line: Line) -> Any:
    """Return the function that answers this process's calls."""
    role, *settings = entry.split(":")
    if role == "driver":
        return Driver(module, line, *settings)
    if role == "callee":
        return Callee(module, source, *settings)
    return lambda tool, *args: _TOOLS[tool](*args)
