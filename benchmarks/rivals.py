"""The peers, each run as a process of its own on work that is already parsed.

    python rivals.py evalplus|interpreters
    pytest rivals.py

The work, in work.json, is a list of `[source, inputs, expected, passes]`. A peer exits 0 only if
its verdict on every fixture is the one in `passes`.
"""

import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache
from pathlib import Path


def evalplus(job):
    from evalplus.eval import untrusted_check

    source, inputs, expected, passes = job
    times = [0] * len(inputs)
    _, details = untrusted_check("humaneval", source, inputs, "solve", expected, 0, times)
    return list(map(bool, details)) == passes


def interpreter(job):
    source, inputs, expected, passes = job
    checks = f"[solve(*args) == want for args, want in zip({inputs!r}, {expected!r})]"
    program = f"import json\n{source}\nprint(json.dumps({checks}))"
    return json.loads(subprocess.check_output([sys.executable, "-c", program])) == passes


def pytest_generate_tests(metafunc):
    work = json.loads(Path("work.json").read_text())
    rows = [(source, *row) for source, *columns in work for row in zip(*columns, strict=True)]
    metafunc.parametrize("source, args, expected, passes", rows, ids=range(len(rows)))


@cache
def loaded(source):
    namespace = {}
    exec(source, namespace)
    return namespace["solve"]


def test_fixture(source, args, expected, passes):
    # An intended miss counts as a pass, which spares pytest the cost of reporting it.
    assert (loaded(source)(*args) == expected) == passes


if __name__ == "__main__":
    jobs = json.loads(Path("work.json").read_text())
    if sys.argv[1] == "evalplus":
        import evalplus.eval as _  # noqa: F401 (imported once, before the workers fork)

        with ProcessPoolExecutor(2) as processes:
            sys.exit(not all(list(processes.map(evalplus, jobs, chunksize=16))))
    with ThreadPoolExecutor(2) as threads:
        sys.exit(not all(list(threads.map(interpreter, jobs))))
