"""The chance that the home side wins."""

import math
from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from sports.baseball.records import Matchup
from strategy.baseball.features import Attack, Features
from strategy.baseball.method import Method
from strategy.baseball.ratings import Ratings
from strategy.forecast import Layer


class Season(Struct, frozen=True):
    """How the method did in one year, fitted on the years before."""

    year: int
    games: int
    brier: float


class WinnerModel(Struct, frozen=True, kw_only=True):
    home: float
    """Log-odds between equal sides."""
    weights: Attack
    """Log-odds for each run by which the home side's attack leads the visitors'."""
    method: Method = Method()
    """Of the ratings that it was fitted on."""
    games: int = 0
    first: date = date.min
    last: date = date.min
    seasons: tuple[Season, ...] = ()

    def chance(self, away: Sequence[float], home: Sequence[float]) -> float:
        lead = sum(
            weight * (ours - theirs) for weight, ours, theirs in zip(self.weights, home, away, strict=True)
        )
        return (1 + math.tanh((self.home + lead) / 2)) / 2


def p_home(model: WinnerModel, state: Ratings, matchup: Matchup) -> float:
    """A side whose line-up is not posted is given a projected one."""
    return model.chance(*Features(state, matchup.day.year).attacks(matchup))


def layer(matchup: Matchup) -> Layer:
    return Layer.CONFIRMED if matchup.away.lineup and matchup.home.lineup else Layer.EARLY
