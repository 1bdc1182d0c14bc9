"""The CPU time of a modeller's commands, on one season and on sixteen, and of ticks with the xwOBA example.

    python -m benchmarks.modelling research.db

The archive needs Retrosheet's seasons from 2010 to 2025. It is only read. The ticks need `--statcast`.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.measure import ROOT, Bench, Cost, sqlite
from benchmarks.world import World
from wire.clock import SystemClock

_FIRST_DAYS = ("2025-01-01", "2010-01-01")
_READING = (
    "research walk-forward winner",
    "research walk-forward winner --out winner.csv --by park --by month --by club --by starter --json",
    "research compare winner --forecasts winner.csv",
    "research look-ahead winner --games 1",
    "research gates",
    "data export tables",
    "data export tables --format parquet",
)
_IMPORTING = (
    "data import games tables/games.csv",
    "data import games tables/games.csv tables/plate_appearances.csv",
)


def main(archive: Path, statcast: Path | None = None) -> None:
    columns = [_costs(archive.resolve(), first) for first in _FIRST_DAYS]
    typer.echo("| `trader ...` | 2025 | 2010 to 2025 |\n|---|---|---|")
    for line, *costs in zip((*_READING, *_IMPORTING), *columns, strict=True):
        typer.echo(f"| `{line}` | {' | '.join(map(_cell, costs))} |")
    if statcast:
        typer.echo("\n| `trader tick` | Cost |\n|---|---|")
        for work, cost in _ticks(archive, statcast):
            typer.echo(f"| {work} | {_cell(cost)} |")


def _cell(cost: Cost) -> str:
    return f"{cost.cpu:.1f} s, {cost.megabytes:.0f} MB"


def _costs(archive: Path, first: str) -> Iterator[Cost]:
    """The imports go to an empty database, where no game is left out as published."""
    with TemporaryDirectory() as folder:
        bench, span = Bench(Path(folder), archive.parent), f"--from {first} --to 2025-12-31"
        for line in _READING:
            yield bench.trader(f"{line} {span}", database_url=sqlite(archive))
        yield from map(bench.trader, _IMPORTING)


def _ticks(archive: Path, statcast: Path) -> Iterator[tuple[str, Cost]]:
    """On a copy of the archive, with 15 simulated games."""
    with TemporaryDirectory() as folder, World(SystemClock()) as world:
        bench, copy = Bench(Path(folder), archive.parent), Path(folder, "archive.db")
        with closing(sqlite3.connect(archive)) as source, closing(sqlite3.connect(copy)) as target:
            source.backup(target)
        model = Path(shutil.copy(ROOT / "examples/xwoba.py", folder))
        shutil.copy(statcast, model.with_name("statcast.csv.gz"))
        world.list_games(15, ladders=False)
        settings = world.settings(copy)
        bench.trader("tick", **settings)  # It catches the ratings up.
        yield "With no model of your own", bench.trader("tick", **settings)
        settings["trader_plugins"] = model
        yield "The first with the model, which works out the features", bench.trader("tick", **settings)
        model.touch()
        yield "A later one that runs the model", bench.trader("tick", **settings)
        yield "One that reuses its answers", bench.trader("tick", **settings)


if __name__ == "__main__":
    typer.run(main)
