"""The parts that a process plays for an imported program, other than an ordinary subject.

An entry of the form `role:name` chooses one:

    tool      reads or runs a program for the harness, which never parses a stranger's code itself
"""

from __future__ import annotations

from types import ModuleType
from typing import Any

from . import native, syntax

_TOOLS: dict[str, Any] = {
    "survey": syntax.survey,
    "surroundings": syntax.surroundings,
    "run": native.run,
}


def take_role(entry: str, module: ModuleType) -> Any:
    """Return the function that answers this process's calls."""
    return lambda tool, *args: _TOOLS[tool](*args)
