"""Write the 2026 World Cup's Kalshi asks as files for `trader data import markets` and `quotes`.

    python -m benchmarks.evidence.world_cup wc2026_draftkings_kalshi.csv FOLDER

The international results must be in the archive. The source has only asks, nearly all taken at kick-off.
Each is taken to have stood 15 minutes earlier, inside the entry window, over a bid one cent lower.
"""

import csv
import sys
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from sports.football.names import standard
from sports.football.records import INTERNATIONAL
from strategy.football.grid import outcome
from trader.cli.options import opened
from trader.football import archive
from wire.clock import eastern_day

CENT = Decimal("0.01")


def main(source: Path, folder: Path) -> None:
    with opened() as database:
        meetings = archive.Meetings(archive.published(INTERNATIONAL).read(database))
    markets, quotes = ["ticker,result,scheduled_start,player"], ["ticker,replay_at,yes_bid,yes_ask"]
    for row in csv.DictReader(source.read_text("utf-8").splitlines()):
        start = datetime.fromisoformat(row["kickoff_utc"])
        home, away = (standard(INTERNATIONAL, row[side]) for side in ("home", "away"))
        if row["kalshi_event_ticker"] and (match := meetings.find(eastern_day(start), home, away)):
            winner = (match.home, "Tie", match.away)[outcome(*match.goals)]
            for side, label in (("home", home), ("draw", "Tie"), ("away", away)):
                ticker = f"{row['kalshi_event_ticker']}-{row[f'kalshi_{side}_code']}"
                ask = Decimal(row[f"kalshi_{side}_ask"])
                markets.append(f"{ticker},{'yes' if label == winner else 'no'},{start},{label}")
                quotes.append(f"{ticker},{start - timedelta(minutes=15)},{ask - CENT},{ask}")
    for name, lines in (("markets", markets), ("quotes", quotes)):
        (folder / f"{name}.csv").write_text("\n".join([*lines, ""]), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
