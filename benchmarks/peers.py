"""Time the harness and its peers side by side, as whole processes, and check that they agree."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import HARNESS, timed
from tabulate import tabulate
from workload import make_case, write_project, write_samples

RIVALS = {
    "EvalPlus": [sys.executable, "rivals.py", "evalplus"],
    "interpreters": [sys.executable, "rivals.py", "interpreters"],
    "pytest": [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "rivals.py"],
}
FORKS = """
import os, time
start = time.perf_counter()
for _ in range(2000):
    os.waitpid(os.fork() or os._exit(0), 0)
print((time.perf_counter() - start) / 2000)
"""


def job(source, case, stage):
    return [source, case["inputs"], case["expected"], case["passes"][stage]]


def race(name, root, arguments, work, targets, rounds):
    """Yield a row for each way to call us and each peer. The rounds take turns."""
    shutil.copy(Path(__file__).with_name("rivals.py"), root)
    (root / "work.json").write_text(json.dumps(work))
    wanted = sorted(passes for *_, passes in work)
    for words in arguments.values():
        record = json.loads(
            subprocess.check_output([HARNESS, *words, "--format", "json"], cwd=root)
        )
        found = sorted(
            [seen["passed"] for seen in result["observations"]] for result in record["results"]
        )
        if found != wanted or record.get("confined") is False:
            sys.exit(f"{name}: the harness disagrees with its peers, or ran unconfined")
    commands = {label: [HARNESS, *words] for label, words in arguments.items()}
    commands |= {peer: RIVALS[peer] for peer in targets}
    times = [
        {label: timed(command, root) for label, command in commands.items()} for _ in range(rounds)
    ]
    median = {label: statistics.median(each[label] for each in times) for label in commands}
    for label in arguments:
        for peer, target in targets.items():
            ratio = median[peer] / median[label]
            row = [name + label, median[label], peer, median[peer], f"{ratio:.1f}x", f"{target}x"]
            print(*row, file=sys.stderr)
            yield [*row, "met" if ratio >= target else "missed"]


def reproduce(root, count, targets, rounds):
    cases = [make_case(number) for number in range(count)]
    work = [job(source, case, stage) for case in cases for stage, source in case["sources"].items()]
    name = f"reproduce, {count:,} case{'s' * (count > 1)}"
    return race(name, write_project(root, cases), {"": ["reproduce"]}, work, targets, rounds)


def grade(root, count, rounds):
    cases = [make_case(number) for number in range(max(1, count // 10))]
    work = [job(*sample) for sample in write_samples(write_project(root, cases), cases, count)]
    return race(
        f"grade, {count:,} samples",
        root,
        {"": ["grade", "samples.jsonl"]},
        work,
        {"EvalPlus": 4},
        rounds,
    )


def check(root, count, rounds):
    cases = [make_case(n, 1000, "poker-straight") for n in range(max(1, count // 1000))]
    folder = write_project(root, cases) / "implementations/poker-straight"
    [python], [javascript] = folder.glob("*.py"), folder.glob("*.mjs")
    arguments = {", Python": ["check", "-i", python], ", JavaScript": ["check", "-i", javascript]}
    work = [job(python.read_text(), case, "repaired") for case in cases]
    return race(
        f"check, {len(cases) * 1000:,} fixtures", root, arguments, work, {"pytest": 20}, rounds
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="a share of the full sizes")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=["reproduce", "one", "grade", "check"], action="append")
    options = parser.parse_args()
    scale, rounds = options.scale, options.rounds
    count = max(1, round(1000 * scale))
    races = {
        "reproduce": lambda root: reproduce(
            root, count, {"EvalPlus": 4, "pytest": 5, "interpreters": 12}, rounds
        ),
        "one": lambda root: reproduce(root, 1, {"pytest": 1}, rounds * 7),
        "grade": lambda root: grade(root, count * 10, rounds),
        "check": lambda root: check(root, count * 100, rounds),
    }
    rows = {}
    for name in options.only or races:
        with tempfile.TemporaryDirectory() as root:
            rows[name] = list(races[name](Path(root)))
    headers = ["Work", "Harness (s)", "Peer", "Peer (s)", "Ratio", "Target", ""]
    print(
        tabulate([row for each in rows.values() for row in each], headers, "github", floatfmt=".2f")
    )
    if "reproduce" in rows:
        floor = float(subprocess.check_output([sys.executable, "-S", "-c", FORKS]))
        each = rows["reproduce"][0][1] * len(os.sched_getaffinity(0)) / (count * 3)
        forks = f"{each / floor:.1f} empty forks of {floor * 1e3:.2f} ms"
        print(f"\nA stage costs {each * 1e3:.2f} ms of a core, all told: {forks}.")


if __name__ == "__main__":
    main()
