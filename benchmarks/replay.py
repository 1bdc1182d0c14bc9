"""Times `trader research replay`, whole process, on synthetic quotes with about one order in a hundred.

python -m benchmarks.replay [QUOTES]
"""

import os
import random
import re
import resource
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from db.database import Database
from sports.baseball.clubs import CLUBS
from sports.baseball.records import Batting, FinishedGame, Matchup, Team
from strategy.forecast import Layer
from trader.baseball.archive import store
from trader.research import markets
from trader.research.study import Trial, find_study

OPENING = date(2030, 4, 1)
QUOTES_A_GAME = 100
GAMES_A_DAY = 10


def games(count: int) -> list[FinishedGame]:
    chooser, made = random.Random(0), []
    for index in range(count):
        day, slot = OPENING + timedelta(index // GAMES_A_DAY), index % GAMES_A_DAY
        away, home = (
            Team(club=CLUBS[2 * slot + side].abbreviation, starter=2 * slot + side) for side in (0, 1)
        )
        scores = [Batting(runs, ()) for runs in chooser.sample(range(9), 2)]
        matchup = Matchup(day=day, away=away, home=home, park=slot)
        made.append(
            FinishedGame(
                id=f"{home.club}{day:%Y%m%d}0", matchup=matchup, ended=day, away=scores[0], home=scores[1]
            )
        )
    return made


def prepare(folder: Path, count: int) -> date:
    """Each game is quoted at the model's price, and once 8 cents below it. Gives the last day."""
    played = games(count // QUOTES_A_GAME)
    chooser, study, last = random.Random(0), find_study("winner"), played[-1].ended
    with closing(Database(f"sqlite:///{folder / 'replay.db'}")) as database:
        store(database, played)
        predictions = study.walk(study.history(database, last, None), Trial(OPENING, last, Layer.EARLY))
        results, rows = ["ticker,result"], []
        for p in predictions:
            ticker = f"KXMLBGAME-{p.day:%y%b%d}1905{p.away}{p.home}-{p.home}".upper()
            results.append(f"{ticker},{'no' if p.actual else 'yes'}")
            end = datetime(p.day.year, p.day.month, p.day.day, 22, 50, tzinfo=UTC)
            cheap = chooser.randrange(QUOTES_A_GAME)
            for step in range(QUOTES_A_GAME):
                at = end - timedelta(seconds=300 * step + chooser.randrange(300))
                ask = round(p.pmf[0], 2) + (-0.08 if step == cheap else chooser.choice((-0.01, 0, 0.01)))
                sizes = f"{chooser.randrange(100, 9000)},{chooser.randrange(100, 9000)}"
                rows.append(f"{at:%Y-%m-%dT%H:%M:%SZ},{ticker},{ask - 0.01:.2f},{ask:.2f},{sizes}")
        (folder / "markets.csv").write_text("\n".join(results))
        markets.read(database, [folder / "markets.csv"])
    header = "replay_at,ticker,yes_bid,yes_ask,yes_bid_size,yes_ask_size"
    (folder / "quotes.csv").write_text("\n".join([header, *sorted(rows)]))
    return last


def main(quotes: int = typer.Argument(100_000)) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        last = prepare(folder, quotes)
        settings = {
            "DATABASE_URL": f"sqlite:///{folder / 'replay.db'}",
            "TRADER_BANKROLL": "1000",
            "TRADER_PROTOCOL": "kelly_fraction = 0.1",
        }
        line = f"research replay --from {OPENING} --to {last} --portfolio strict --quotes quotes.csv"
        began = time.perf_counter()
        command = [sys.executable, "-m", "trader", *line.split()]
        report = subprocess.check_output(command, cwd=folder, env=os.environ | settings, text=True)
        seconds, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    bets, cpu = re.findall(r"strict +(\d+)", report)[0], used.ru_utime + used.ru_stime
    typer.echo(
        f"{quotes:,} quotes, {bets} bets: {seconds:.2f} s ({cpu:.2f} s of CPU), "
        f"{quotes / seconds:,.0f} quotes/s, {used.ru_maxrss / 1024:.0f} MB"
    )


if __name__ == "__main__":
    typer.run(main)
