"""Fitting the runs model. A tick never imports this."""

from array import array
from datetime import date

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sports.baseball.records import Batting, FinishedGame
from strategy.baseball.features import Attack
from strategy.baseball.regression import negative_binomial
from strategy.baseball.runs.model import TERMS, RunsModel, Sides
from strategy.baseball.runs.score import has_runner

LEAST_GAMES = 2000

_UNFITTED = {"constant": -0.05, "home": 0.08} | dict.fromkeys(Attack._fields, 0.2)
"""With too little to fit on: a run is about a fifth of a side's runs, wherever it comes from."""
_RUNNER_INNINGS = 1.2
"""The free runner adds as many runs as this many innings yield."""
_ALPHA = 0.27
"""The GLM takes a variance of mean + alpha x mean squared. Its weights hardly depend on the value."""
_LEAST_DISPERSION = 0.01


class Examples:
    """Games in order of day, each with what was known before it."""

    def __init__(self, pattern: RunsModel) -> None:
        """The `pattern` gives the constants that are not fitted."""
        self._pattern = pattern
        self.games: list[FinishedGame] = []
        self._cells = array("d")

    def add(self, game: FinishedGame, sides: Sides) -> None:
        away, home = innings_batted(game)
        self.games.append(game)
        self._cells.extend((game.away.runs, sides.usual * away / 9, *sides.away))
        self._cells.extend((game.home.runs, sides.usual * home / 9, *sides.home))

    def table(self) -> NDArray[np.float64]:
        """Two rows for each game, visitors first: runs, the runs usual in as many innings, and the terms."""
        return np.array(self._cells).reshape(-1, 2 + len(TERMS))

    def fit(self, before: date = date.max) -> RunsModel:
        """On the games that were over before a day. If they are too few, the model's `games` is 0."""
        over = [game.ended < before for game in self.games]
        days = [game.matchup.day for game in self.games if game.ended < before]
        pattern = replace(self._pattern, games=0, first=date.min, last=date.min, seasons=())
        if len(days) < LEAST_GAMES:
            return replace(pattern, weights=tuple(_UNFITTED.get(term, 0.0) for term in TERMS))
        weights, dispersion = regress(self.table()[np.repeat(over, 2)])
        shape = replace(pattern.shape, dispersion=dispersion)
        return replace(pattern, weights=weights, shape=shape, games=len(days), first=days[0], last=days[-1])


def innings_batted(game: FinishedGame) -> tuple[float, float]:
    """The visitors' and the home side's, in innings of the ordinary kind.

    One cut short by a walk-off is left out, which makes up for the runners whom it strands.
    """
    matchup = game.matchup
    first, last = (game.home, game.away) if matchup.home_bats_first else (game.away, game.home)
    runner = _RUNNER_INNINGS * has_runner(matchup)

    def batted(side: Batting) -> int:
        return side.appearances[-1].inning if side.appearances else matchup.innings

    top, bottom = batted(first), batted(last)
    cut_short = last.runs > first.runs and bottom >= max(top, matchup.innings)
    innings = (
        top + runner * max(top - matchup.innings, 0),
        bottom + runner * max(bottom - matchup.innings, 0) - cut_short,
    )
    return (innings[1], innings[0]) if matchup.home_bats_first else innings


def regress(table: NDArray[np.float64]) -> tuple[tuple[float, ...], float]:
    """The weights and the dispersion. A term that the table cannot tell from the constant weighs 0."""
    runs, usual, terms = table[:, 0], table[:, 1], table[:, 2:]
    varies = np.ptp(terms, axis=0) > 0
    varies[0] = True
    # How long a side bats depends on how it scores, and would bias the fit if it entered the variance.
    # So every side's variance is taken as if it had batted for the usual time.
    weights = np.zeros(len(varies))
    weights[varies] = negative_binomial(runs, terms[:, varies], usual, _ALPHA * usual.mean() / usual)
    means = usual * np.exp(terms @ weights)
    dispersion = max(((runs - means) ** 2).sum() / means.sum() - 1, _LEAST_DISPERSION)
    # Rounding hides the last bits, in which one machine's linear algebra differs from another's.
    return tuple(round(float(weight), 5) for weight in weights), round(float(dispersion), 3)
