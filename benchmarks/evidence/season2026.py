"""Puts the PARTIAL records of 2026 into the archive, so that Kalshi's 2026 quotes can be replayed.

    python -m benchmarks.evidence.season2026 ../shared sqlite:///research.db

They are stored as `trader data import games` stores its own, so no tick reads them. That command would give
the scores and starters alone. `benchmarks/partial_season.py` adds line-ups and plate appearances, and says
what the records lack.
"""

from contextlib import closing
from pathlib import Path

import typer

from benchmarks.partial_season import partial_games
from db.database import Database
from trader.baseball.research.imported_games import keep


def main(shared: Path, database_url: str) -> None:
    with closing(Database(database_url)) as database:
        stored = keep(database, partial_games(shared), file_ids={})
    typer.echo(f"Stored {len(stored):,} partial games of 2026.")


if __name__ == "__main__":
    typer.run(main)
