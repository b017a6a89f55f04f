"""Time every command, the API and the pytest plugin, on projects of several sizes and shapes."""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import HARNESS, timed
from tabulate import tabulate
from workload import make_case, write_project, write_samples

PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
STEPS = {
    "validate": [HARNESS, "validate"],
    "list": [HARNESS, "list"],
    "reproduce": [HARNESS, "reproduce"],
    "reproduce ONE-ID": [HARNESS, "reproduce", "case-0"],
    "reproduce, JSON": [HARNESS, "reproduce", "--format", "json", "--out", "run.json"],
    "reproduce, API": [sys.executable, "-c", "import harness; assert harness.reproduce()"],
    "check": [HARNESS, "check"],
    "check, JUnit": [HARNESS, "check", "--format", "junit"],
    "check, API": [sys.executable, "-c", "import harness; assert harness.check()"],
    "pytest --harness": [*PYTEST, "-p", "harness.pytest_plugin", "--harness"],
    "report": [HARNESS, "report"],
    "report --check": [HARNESS, "report", "--check"],
    "verify": [HARNESS, "verify", "run.json"],
    "diff": [HARNESS, "diff", "run.json", "run.json"],
    "bundle": [HARNESS, "bundle", "case-0", "--out", "bundle"],
    "grade": [HARNESS, "grade", "samples.jsonl"],
    "export": [HARNESS, "export", "--out", "tasks"],
    "fuzz ONE-ID": [HARNESS, "fuzz", "case-0"],
    "audit ONE-ID": [HARNESS, "audit", "case-0"],
}


def long_stage():
    case = make_case(0)
    helpers = "".join(f"def unused_{n}(x):\n    return x + {n}\n" for n in range(26_000))
    case["sources"]["failing"] += helpers
    return [case]


PROJECTS = {
    "1 case": lambda: [make_case(0)],
    "1,000 cases": lambda: list(map(make_case, range(1000))),
    "10,000 cases": lambda: list(map(make_case, range(10_000))),
    "100,000 fixtures": lambda: [make_case(0, 100_000)],
    "1 MB stage": long_stage,
}


def time_steps(cases, steps):
    with tempfile.TemporaryDirectory() as folder:
        root = write_project(Path(folder), cases)
        write_samples(root, cases, len(cases))
        for step in steps:
            # Eight fixtures leave gaps, so an audit's verdict differs between the projects.
            seconds = timed(STEPS[step], root, (0, 1) if step.startswith("audit") else (0,))
            print(f"{step}: {seconds:.2f}", file=sys.stderr)
            yield seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", choices=PROJECTS, action="append")
    parser.add_argument("--step", choices=STEPS, action="append")
    options = parser.parse_args()
    projects, steps = options.project or list(PROJECTS), options.step or list(STEPS)
    columns = [list(time_steps(PROJECTS[name](), steps)) for name in projects]
    rows = zip(steps, *columns, strict=True)
    print(tabulate(rows, ["Seconds", *projects], "github", floatfmt=".2f"))


if __name__ == "__main__":
    main()
