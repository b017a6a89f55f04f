"""Cases: their model, and how they are found, read, validated, written and digested."""

from .building import build_case
from .loading import load_cases
from .model import STAGES, Case, Contract, Fixture, Limits, Pin, Stage

__all__ = [
    "STAGES",
    "Case",
    "Contract",
    "Fixture",
    "Limits",
    "Pin",
    "Stage",
    "build_case",
    "load_cases",
]
