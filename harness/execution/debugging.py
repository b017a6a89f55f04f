"""Run one call of the user's own function in the foreground, with no limits."""

import json
import os
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from .keeping import boot
from .model import Answer, Call, Function, read_failure
from .templates import REPEATABLE


def debug(function: Function, call: Call) -> Answer:
    with tempfile.TemporaryDirectory(prefix="harness-") as folder:
        exchange = Path(folder, "call")
        exchange.write_text(f"{call.args}\n{call.kwargs}\n")
        settings = {
            "target": function.target,
            "entry": function.entry,
            "folders": list(function.folders),
            "exchange": str(exchange),
        }
        status = _run_in_foreground([function.python, "-c", boot("debugger", settings)])
        try:
            fields = json.loads(exchange.read_bytes())
        except ValueError:
            return Answer(fault="crashed", message=f"ended with status {status} and no answer")
    if "value" in fields:
        return Answer(fields["value"])
    return read_failure(fields, "")._replace(unloaded=fields.get("unloaded", False))


def _run_in_foreground(words: list[str]) -> int:
    with subprocess.Popen(words, env={**os.environ, **REPEATABLE}) as process:
        try:
            while process.returncode is None:
                with suppress(KeyboardInterrupt):  # Ctrl-C is the debugger's
                    process.wait()
        finally:
            process.kill()
    return process.returncode
