"""The shipped MLB model, plus each batter's and starter's xwOBA from your own Statcast download.

Put the download beside this file as `statcast.csv.gz`, with a row for each plate appearance.

    export TRADER_PLUGINS=examples/xwoba.py
    trader research compare winner --model xwoba --from 2026-03-01 --to 2026-07-10
"""

import csv
import gzip
import math
from collections import defaultdict
from datetime import date
from statistics import fmean

import numpy as np

from trader.api import FinishedGame, Game, Model

LEAGUE = 0.315
PRIOR = 200  # A player starts with this many plate appearances at the league's level.
FADE = 0.999  # Of his record, with each new one.
RIDGE = 50  # Holds a weight at zero until the games say otherwise. It is a prior of 0.14 log-odds.
SPREAD = 0.02  # Of xwOBA: about one standard deviation between two clubs.
NOT_COUNTED = {"", "intent_walk", "sac_bunt", "truncated_pa", "catcher_interf"}


class Xwoba(Model):
    name = "xwoba"
    feeds = ("statcast.csv.gz",)

    def __init__(self) -> None:
        # The file has the future in it too, so a game's rows wait here until `learn` is given that game.
        games = defaultdict(list)
        with gzip.open("statcast.csv.gz", "rt", encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                value = row["estimated_woba_using_speedangle"] or row["woba_value"]
                if value and row["events"] not in NOT_COUNTED:
                    turn = int(row["batter"]), int(row["pitcher"]), float(value) - LEAGUE
                    games[date.fromisoformat(row["game_date"]), row["game_pk"]].append(turn)
        self.waiting = {(day, turn[1]): turns for (day, _), turns in games.items() for turn in turns}
        self.totals: dict[tuple[str, int | None], float] = defaultdict(float)
        self.turns: dict[tuple[str, int | None], float] = defaultdict(float)
        self.weights, self.precision = np.zeros(2), RIDGE * np.eye(2)

    def learn(self, game: FinishedGame) -> None:
        # One Newton step of a logistic regression, on the ratings as they stood before this game.
        terms, chance = self.terms(game), self.forecast(game)
        self.precision += chance * (1 - chance) * np.outer(terms, terms)
        self.weights += np.linalg.solve(self.precision, terms * (game.home_won - chance))
        for batter, pitcher, value in self.waiting.pop((game.day, game.home_starter), ()):
            for player in (("batting", batter), ("pitching", pitcher)):
                self.totals[player] = FADE * self.totals[player] + value
                self.turns[player] = FADE * self.turns[player] + 1

    def forecast(self, game: Game) -> float:
        log_odds = sum(game.features.values()) + self.weights @ self.terms(game)
        return 1 / (1 + math.exp(-log_odds))

    def terms(self, game: Game) -> np.ndarray:
        """The home club's lead in batting, once both line-ups are posted, and in starting pitching."""
        batting = 0.0
        if game.home_lineup and game.away_lineup:
            batting = self.lineup(game.home_lineup) - self.lineup(game.away_lineup)
        pitching = self.rating("pitching", game.away_starter) - self.rating("pitching", game.home_starter)
        return np.array([batting, pitching]) / SPREAD

    def lineup(self, batters: tuple[int, ...]) -> float:
        return fmean(self.rating("batting", batter) for batter in batters)

    def rating(self, craft: str, player: int | None) -> float:
        """His xwOBA, or that against him, above the league's."""
        return self.totals[craft, player] / (self.turns[craft, player] + PRIOR)
