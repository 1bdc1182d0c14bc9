"""Two baselines for the winner model that know nothing of players."""

import math
from collections import defaultdict

from sports.baseball.records import FinishedGame, Matchup

_STEP = 4
_HOME_POINTS = 24
_WINTER_KEEP = 2 / 3


class Baselines:
    """The home side's share of wins so far, and Elo with a margin of victory."""

    def __init__(self) -> None:
        self._home_wins, self._games = 50, 100
        self._points: dict[str, float] = defaultdict(float)
        self._season = 0

    def chances(self, matchup: Matchup) -> dict[str, float]:
        """That the home side wins, by name."""
        return {"home team": self._home_wins / self._games, "Elo": self._elo(matchup)}

    def update(self, game: FinishedGame) -> None:
        matchup, margin = game.matchup, game.home.runs - game.away.runs
        if matchup.day.year > self._season:
            for club in self._points:
                self._points[club] *= _WINTER_KEEP
            self._season = matchup.day.year
        change = _STEP * math.log1p(abs(margin)) * ((margin > 0) - self._elo(matchup))
        self._points[matchup.home.club] += change
        self._points[matchup.away.club] -= change
        self._home_wins += margin > 0
        self._games += margin != 0

    def _elo(self, matchup: Matchup) -> float:
        lead = self._points[matchup.home.club] - self._points[matchup.away.club]
        if matchup.day.year > self._season:
            lead *= _WINTER_KEEP
        return 1 / (1 + 10 ** (-(lead + _HOME_POINTS) / 400))
