"""An Elo for the NFL. Put nflverse's `games.csv` beside this file, gzipped or not.

TRADER_PLUGINS=examples/nfl_elo.py trader research walk-forward nfl-elo --from 2006-01-01 --to 2026-03-01
"""

import csv
import gzip
import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from trader.api import FinishedGame, Game, Model

STEP = 20
HOME_EDGE = 55
KEPT_OVER_SUMMER = 2 / 3

KALSHI_CODES = {"JAX": "JAC", "LA": "LAR", "STL": "LAR", "SD": "LAC", "OAK": "LV"}
EASTERN = ZoneInfo("America/New_York")


class NflElo(Model):
    name = "nfl-elo"
    series = "KXNFLGAME"
    feeds = ("games.csv", "games.csv.gz")

    def __init__(self) -> None:
        self.ratings: dict[str, float] = defaultdict(float)
        self.season = 0

    def games(self) -> Iterator[Game]:
        gzipped = Path("games.csv.gz").exists()
        content = (
            gzip.decompress(Path("games.csv.gz").read_bytes()) if gzipped else Path("games.csv").read_bytes()
        )
        for row in csv.DictReader(content.decode("utf-8-sig").splitlines()):
            kickoff = row["gametime"] and datetime.fromisoformat(f"{row['gameday']}T{row['gametime']}")
            game = Game(
                day=date.fromisoformat(row["gameday"]),
                start=kickoff.replace(tzinfo=EASTERN) if kickoff else None,
                away=KALSHI_CODES.get(row["away_team"], row["away_team"]),
                home=KALSHI_CODES.get(row["home_team"], row["home_team"]),
                neutral=row["location"] == "Neutral",
                extra={"season": int(row["season"])},
            )
            if row["home_score"]:
                game = game.finished(
                    away=float(row["away_score"]), home=float(row["home_score"]), close=close(row)
                )
            yield game

    def learn(self, game: FinishedGame) -> None:
        lead = self.lead(game)
        if game.extra["season"] > self.season:
            self.season = game.extra["season"]
            for club in self.ratings:
                self.ratings[club] *= KEPT_OVER_SUMMER
        # A wide win says more than a narrow one, but less if the favourite had it.
        margin = game.home_score - game.away_score
        weight = math.log1p(abs(margin) or 1) / (1 + math.copysign(1, margin) * lead / 2200)
        shift = STEP * weight * (game.home_won - self.chance(lead))
        self.ratings[game.home] += shift
        self.ratings[game.away] -= shift

    def forecast(self, game: Game) -> dict[str, float]:
        home = self.chance(self.lead(game))
        return {game.home: home, game.away: 1 - home}

    def lead(self, game: Game) -> float:
        kept = KEPT_OVER_SUMMER if game.extra["season"] > self.season else 1
        return kept * (self.ratings[game.home] - self.ratings[game.away]) + (0 if game.neutral else HOME_EDGE)

    @staticmethod
    def chance(lead: float) -> float:
        return 1 / (1 + 10 ** (-lead / 400))


def close(row: dict[str, str]) -> float | None:
    """The home club's chance by the closing moneylines, less the bookmaker's margin."""
    if not (row["home_moneyline"] and row["away_moneyline"]):
        return None
    lines = float(row["home_moneyline"]), float(row["away_moneyline"])
    home, away = (100 / (100 + line) if line > 0 else line / (line - 100) for line in lines)
    return home / (home + away)
