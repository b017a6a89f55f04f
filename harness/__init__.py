"""Run fixture cases against stages, implementations and graded samples.

The names below are the public API. They load on first use, because pytest imports this
package in every session, whether or not the plugin is switched on.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .case import Case, Fixture, load_cases
    from .errors import HarnessError
    from .jobs.audit import audit
    from .jobs.check import check
    from .jobs.exporting import export
    from .jobs.fuzz import fuzz
    from .jobs.grading import Grader, grade
    from .jobs.importing import import_cases
    from .jobs.reproduce import reproduce
    from .results import Observation, Outcome, Result, Run

__all__ = [
    "Case",
    "Fixture",
    "Grader",
    "HarnessError",
    "Observation",
    "Outcome",
    "Result",
    "Run",
    "audit",
    "check",
    "export",
    "fuzz",
    "grade",
    "import_cases",
    "load_cases",
    "reproduce",
]

_HOMES = {
    "Case": ".case",
    "Fixture": ".case",
    "Grader": ".jobs.grading",
    "HarnessError": ".errors",
    "Observation": ".results",
    "Outcome": ".results",
    "Result": ".results",
    "Run": ".results",
    "audit": ".jobs.audit",
    "check": ".jobs.check",
    "export": ".jobs.exporting",
    "fuzz": ".jobs.fuzz",
    "grade": ".jobs.grading",
    "import_cases": ".jobs.importing",
    "load_cases": ".case",
    "reproduce": ".jobs.reproduce",
}

if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)
