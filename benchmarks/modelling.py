"""The CPU time of a modeller's commands, on one season and on sixteen.

    python -m benchmarks.modelling research.db

The archive needs Retrosheet's seasons from 2010 to 2025. It is only read.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.measure import Bench, Cost, sqlite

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


def main(archive: Path) -> None:
    columns = [_costs(archive.resolve(), first) for first in _FIRST_DAYS]
    typer.echo("| `trader ...` | 2025 | 2010 to 2025 |\n|---|---|---|")
    for line, *costs in zip((*_READING, *_IMPORTING), *columns, strict=True):
        cells = (f"{cost.cpu:.1f} s, {cost.megabytes:.0f} MB" for cost in costs)
        typer.echo(f"| `{line}` | {' | '.join(cells)} |")


def _costs(archive: Path, first: str) -> Iterator[Cost]:
    """The imports go to an empty database, where no game is left out as published."""
    with TemporaryDirectory() as folder:
        bench, span = Bench(Path(folder), archive.parent), f"--from {first} --to 2025-12-31"
        for line in _READING:
            yield bench.trader(f"{line} {span}", database_url=sqlite(archive))
        yield from map(bench.trader, _IMPORTING)


if __name__ == "__main__":
    typer.run(main)
