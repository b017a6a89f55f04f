from pathlib import Path
from typing import Any

import click

from ..jobs.check import check
from . import console, options


@click.command("check")
@options.cases
@options.implementations
@options.filters
@options.formats()
@options.out_file
@options.verbose
@options.jobs
@options.trust
def command(
    selectors: tuple[str, ...],
    implementations: tuple[str, ...],
    format_name: str,
    out: Path | None,
    verbose: bool,
    **settings: Any,
) -> None:
    """Regression-check implementations against the fixtures.

    CASE is a file, a folder, a case id or a contract id; the default is cases/. Without -i, all
    of implementations/ is checked. An implementation's contract is its folder's name, or else
    the one that the selected cases share.

    Exits 1 on a miss, and prints the command that reruns that one fixture.
    """
    cases = console.load(selectors, settings["jobs"])
    with console.progress("checking", "results") as progress:
        run = check(cases, implementations or None, progress=progress, **settings)
    console.finish(run, format_name, out, verbose)
