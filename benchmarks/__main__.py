"""`make bench`. Prints a Markdown table for each section, and exits 1 if a target is missed."""

import os
import platform
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks import (
    almanac,
    commands,
    disk,
    endurance,
    history,
    ledger,
    limits,
    models,
    replay,
    site,
    table,
    ticks,
)
from benchmarks.measure import ROOT, Bench
from trader.logs import configure_logs

SECTIONS = {
    "commands": commands.rows,
    "ticks": ticks.rows,
    "table": table.rows,
    "ledger": ledger.rows,
    "disk": disk.rows,
    "site": site.rows,
    "replay": replay.rows,
    "baseball": history.baseball,
    "football": history.football,
    "almanac": almanac.rows,
    "almanac-agreement": almanac.agreement,
    "models": models.rows,
    "limits": limits.rows,
    "endurance": endurance.rows,
}
_NEED_DATA = ("baseball", "football", "almanac", "almanac-agreement")


def main(
    sections: Annotated[list[str] | None, typer.Argument(help=f"Any of: {', '.join(SECTIONS)}.")] = None,
    data: Annotated[Path, typer.Option(help="The published files of past seasons.")] = ROOT.parent
    / "shared/data",
) -> None:
    """Time the commands and pages beside their peers. Only a peer's first install leaves this machine."""
    if unknown := set(sections or ()) - SECTIONS.keys():
        raise typer.BadParameter(f"no section {', '.join(sorted(unknown))}; they are {', '.join(SECTIONS)}")
    configure_logs("error")
    typer.echo(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    began, missed = time.perf_counter(), 0
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), data.resolve())
        for name in sections or SECTIONS:
            typer.echo(f"\n## {name}\n")
            if name in _NEED_DATA and not data.is_dir():
                typer.echo(f"Not measured: there is no {data}. Give --data.")
                continue
            typer.echo("| Work | Measured | Target |\n|---|---|---|")
            for row in SECTIONS[name](bench):
                verdict = {True: ": met", False: ": **missed**", None: ""}[row.met]
                typer.echo(f"| {row.work} | {row.measured} | {row.target}{verdict} |")
                missed += row.met is False
    typer.echo(f"\nTargets missed: {missed}. The run took {time.perf_counter() - began:.0f} s.")
    raise typer.Exit(1 if missed else 0)


if __name__ == "__main__":
    typer.run(main)
