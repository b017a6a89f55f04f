"""What a case is, once its file has been read.

Values are held as encoded text: that is compact, cannot be changed by accident, and is
already what subjects, digests and run records need.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..values import EXACT, Compare, Json, decode, encode, show

STAGES = ("failing", "unsuccessful", "repaired")
PROSE = ("title", "topic", "symptom", "root_cause", "why_it_matters", "scope")


class Limits(NamedTuple):
    seconds: float = 3
    memory_mib: int = 2048


@dataclass(frozen=True, slots=True)
class Contract:
    id: str
    text: str = ""
    entry: str = "solve"
    compare: Compare = EXACT
    generator: Path | None = field(default=None, compare=False)


class Fixture(NamedTuple):
    """Arguments, and either the expected value or the expected error."""

    name: str
    args_json: Json
    kwargs_json: Json = "{}"
    expected_json: Json | None = None
    raises: str | bool = False
    message: str = ""
    compare: Compare | None = None
    seconds: float | None = None
    driven: bool = False
    """Whether it only names one of its case's `checks`. Its one argument is then their digest."""

    @property
    def args(self) -> list[Any]:
        return list(decode(self.args_json))

    @property
    def kwargs(self) -> dict[str, Any]:
        return dict(decode(self.kwargs_json))

    @property
    def expected(self) -> Any:
        return decode(self.expected_json or "null")

    @property
    def expectation_json(self) -> Json:
        """The expected value or error, as digests and run records spell it."""
        if self.expected_json is not None:
            return self.expected_json
        message = f',"message":{encode(self.message)}' if self.message else ""
        return f'{{"$error":{encode(self.raises)}{message}}}'

    def show_input(self) -> str:
        if self.driven:
            return "(made by the case's checks)"
        keywords = [f"{name}={show(value)}" for name, value in self.kwargs.items()]
        return ", ".join([*map(show, self.args), *keywords])

    def show_expected(self) -> str:
        if not self.raises:
            return show(self.expected)
        error = "error" if self.raises is True else f"error:{self.raises}"
        return f"{error} with {self.message!r}" if self.message else error


class Pin(NamedTuple):
    """What a stage once gave. `kind` is `value` (encoded), `raises` or `outcome`."""

    kind: str
    content: str


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    source: str
    sha256: str
    note: str = ""
    recorded: Mapping[str, Mapping[str, Pin]] = field(default_factory=dict)
    pinned_sha256: str | None = None
    program_sha256: str | None = None
    """For an imported stage, the digest of the whole original program, computed from its text."""
    pinned_program_sha256: str | None = None


@dataclass(frozen=True, slots=True, repr=False)
class Case:
    id: str
    contract: Contract
    variants: Mapping[str, tuple[Fixture, ...]]
    stages: Mapping[str, Stage]
    digest: str
    evaluation_group: str
    limits: Limits
    origin: Mapping[str, Any]
    path: Path = field(compare=False)
    title: str = ""
    topic: str = ""
    symptom: str = ""
    root_cause: str = ""
    why_it_matters: str = ""
    scope: str = ""
    checks: str = ""
    """Imported checks that stay code. They drive the subject, and the fixtures only name them."""

    @property
    def imported(self) -> bool:
        return "importer" in self.origin or self.from_program

    @property
    def from_program(self) -> bool:
        """Whether its stages are the upper halves of programs, which choose a variant by `N`."""
        return bool(self.checks) or "checks" in self.origin

    @property
    def program_checks(self) -> str:
        """The text that follows each stage's source in its original program, if it has one."""
        return str(self.checks or self.origin.get("checks", ""))

    def __repr__(self) -> str:
        return f"<Case {self.id}>"
