"""Turn a program and arguments into answers, under limits. No expected value comes here."""

from .model import Answer, Call, Command, Function, Program, Source
from .runner import Runner

__all__ = ["Answer", "Call", "Command", "Function", "Program", "Runner", "Source"]
