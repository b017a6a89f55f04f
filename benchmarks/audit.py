"""Import a saved Failure Map page, which has no generator, and time `audit --out cases` on it."""

import argparse
import sys
import tempfile
from pathlib import Path

from measuring import HARNESS, timed

MOST_SECONDS = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, help="the page of FA-83686, saved as text")
    page = parser.parse_args().page.resolve()
    with tempfile.TemporaryDirectory() as root:
        timed([HARNESS, "import", page, "--out", "cases"], root)
        seconds = timed([HARNESS, "audit", "--out", "cases"], root, statuses=(1,))
        timed([HARNESS, "audit"], root)  # the gaps are closed
    print(f"audit --out cases: {seconds:.1f} s")
    return int(seconds >= MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
