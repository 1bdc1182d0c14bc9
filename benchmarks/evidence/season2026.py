"""Puts the PARTIAL records of 2026 into the archive, so that Kalshi's 2026 quotes can be replayed.

    python -m benchmarks.evidence.season2026 ../shared sqlite:///research.db

`benchmarks/partial_season.py` says what the records lack.
"""

from contextlib import closing
from pathlib import Path

import typer

from benchmarks.partial_season import partial_games
from db.database import Database
from db.ledger import head
from trader.baseball.archive import store


def main(shared: Path, database_url: str) -> None:
    with closing(Database(database_url)) as database:
        if head(database)[0]:
            raise typer.BadParameter(
                "that database has a ledger, and its ratings would learn from these records."
            )
        games = partial_games(shared)
        store(database, games)
    typer.echo(f"Stored {len(games):,} partial games of 2026.")


if __name__ == "__main__":
    typer.run(main)
