"""Judge answers, and keep the results as a run record."""

from .judging import judge
from .model import (
    Diagnosis,
    Observation,
    Outcome,
    Reproduction,
    Result,
    Run,
    Status,
    Subject,
    Verdict,
)

__all__ = [
    "Diagnosis",
    "Observation",
    "Outcome",
    "Reproduction",
    "Result",
    "Run",
    "Status",
    "Subject",
    "Verdict",
    "judge",
]
