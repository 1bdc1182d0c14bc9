"""Fitting the winner model. A tick never imports this."""

from datetime import date

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sports.baseball.records import FinishedGame
from strategy.baseball.features import Attack, Features
from strategy.baseball.method import Method
from strategy.baseball.regression import logistic, negative_binomial
from strategy.baseball.winner import Season, WinnerModel

LEAST_GAMES = 2000
_CONSTANT = 1e-9

_UNFITTED = WinnerModel(home=0.14, weights=Attack(*[0.35] * len(Attack._fields)))
"""With too little to fit on: home sides win 53.5% of games, and a run is a run wherever it comes from."""


class Examples:
    """Games in order of day, each with what the ratings had expected of it."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self._games: list[FinishedGame] = []
        self._attacks: list[tuple[Attack, Attack]] = []
        self._usual: list[float] = []
        self._rows = np.empty((0, 4 + 2 * len(Attack._fields)))

    def add(self, game: FinishedGame, features: Features) -> tuple[Attack, Attack]:
        """`features` are from before the game. Gives the two attacks, which are slow to work out again."""
        self._games.append(game)
        self._attacks.append(features.attacks(game.matchup))
        self._usual.append(features.level(game.matchup.park) * game.matchup.innings / 9)
        return self._attacks[-1]

    def fit(self, before: date = date.max) -> WinnerModel:
        """On the games that were over before a day. If they are too few, the model's `games` is 0."""
        over = [at for at, game in enumerate(self._games) if game.ended < before]
        if len(over) < LEAST_GAMES:
            return replace(_UNFITTED, method=self._method)
        home, weights = _regress(self._table()[over])
        first, last = (self._games[at].matchup.day for at in (over[0], over[-1]))
        return WinnerModel(
            home=home, weights=weights, method=self._method, games=len(over), first=first, last=last
        )

    def season(self, year: int) -> Season | None:
        """None if there is too little before it to fit on."""
        model = self.fit(date(year, 1, 1))
        errors = [
            (model.chance(*attacks) - (game.home.runs > game.away.runs)) ** 2
            for game, attacks in zip(self._games, self._attacks, strict=True)
            if game.matchup.day.year == year and game.home.runs != game.away.runs
        ]
        return (
            Season(year, len(errors), round(sum(errors) / len(errors), 5)) if model.games and errors else None
        )

    def _table(self) -> NDArray[np.float64]:
        """For each game: both sides' runs, those usual there, whether pitchers bat, then both attacks."""
        done = len(self._rows)
        fresh = zip(self._games[done:], self._usual[done:], self._attacks[done:], strict=True)
        rows = [
            (game.away.runs, game.home.runs, usual, game.matchup.pitchers_bat, *away, *home)
            for game, usual, (away, home) in fresh
        ]
        self._rows = np.vstack([self._rows, rows]) if rows else self._rows
        return self._rows


def _regress(table: NDArray[np.float64]) -> tuple[float, Attack]:
    """Weigh the terms on each side's runs, which say far more than who won; then scale them to wins."""
    away_runs, home_runs, usual, pitchers_bat = table[:, :4].T
    away, home = np.hsplit(table[:, 4:], 2)
    ones = np.ones(len(table))
    # A park's usual runs already allow for pitchers who bat. Without a column to take that out again, the
    # line-up would seem to matter less than it does. It is the same for both sides, so no lead has it.
    attacks = np.column_stack([np.vstack([away, home]), np.r_[pitchers_bat, pitchers_bat]])
    # Records without plate appearances leave some terms constant, and those get no weight.
    varied = np.ptp(attacks, axis=0) > _CONSTANT
    sides = np.column_stack([attacks[:, varied], np.r_[ones, ones], np.r_[0 * ones, ones]])
    columns = np.zeros(len(varied))
    columns[varied] = negative_binomial(np.r_[away_runs, home_runs], sides, np.r_[usual, usual])[:-2]
    terms = columns[:-1]

    decided = away_runs != home_runs
    lead = np.column_stack([ones, (home - away) @ terms])[decided]
    home_edge, scale = logistic((home_runs > away_runs)[decided], lead)
    # Rounding hides the last bits, in which one machine's linear algebra differs from another's.
    return round(float(home_edge), 5), Attack(*(round(float(scale * term), 5) for term in terms))
