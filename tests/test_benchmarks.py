"""The benchmarks still run, at a tiny size, and their subjects agree. No time is judged here."""

import subprocess
import sys
from importlib.util import find_spec

import pytest
from support import REPO, SHARED, needs, needs_shared

needs_evalplus = pytest.mark.skipif(not find_spec("evalplus"), reason="`make bench` installs it")


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        pytest.param(
            ["peers.py", "--scale", "0.002", "--rounds", "1"],
            "| grade, 20 samples",
            marks=[needs_evalplus, needs("node")],
        ),
        pytest.param(["wide.py", "--project", "1 case"], "| audit ONE-ID", marks=needs("node")),
        (["archive.py", "--rows", "16"], "| reproduce"),
        pytest.param(["report.py", "--cases", "3"], "index opened", marks=needs("chromium")),
        pytest.param(
            ["audit.py", SHARED / "failure-map/FA-83686.txt"], "audit --out", marks=needs_shared
        ),
    ],
    ids=["peers", "wide", "archive", "report", "audit"],
)
def test_the_benchmark_gives_its_figures(words, shown):
    script, *arguments = words
    command = [sys.executable, REPO / "benchmarks" / script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert shown in done.stdout, done.stderr
