"""Each side's runs, and from them the chances of the final score."""

import math
from collections.abc import Sequence
from datetime import date
from operator import mul
from typing import NamedTuple

from msgspec import Struct

from sports.baseball.records import Matchup
from strategy.baseball.features import Attack
from strategy.baseball.method import Method
from strategy.baseball.ratings import Ratings
from strategy.baseball.runs.conditions import Conditions, Setting
from strategy.baseball.runs.score import Shape, final_score, has_runner

TERMS = ("constant", "home", *Attack._fields, "other_side", *Setting._fields)
"""A park's level holds part of its home club's talent, and the other side's attack takes that out again."""


class Sides(NamedTuple):
    """All that the regression knows of a game."""

    league: float
    usual: float
    """Runs that an average side scores in nine innings: anywhere, and in that park."""
    away: Sequence[float]
    home: Sequence[float]
    """In the order of `TERMS`."""


class Chances(NamedTuple):
    """By number of runs, from 0."""

    total: Sequence[float]
    away_by: Sequence[float]
    home_by: Sequence[float]
    """Of winning by just so many."""


class Season(Struct, frozen=True):
    """How the method did in one year, fitted on the years before."""

    year: int
    games: int
    log_score: float
    rolling_log_score: float
    runs: tuple[float, float]
    covers: tuple[float, float]
    """Forecast and actual: the mean total, and the share of games that the home side won by two or more."""


class RunsModel(Struct, frozen=True, kw_only=True):
    weights: tuple[float, ...]
    """On the log of a side's runs in nine full innings, in the order of `TERMS`."""
    shrinkage: float = 0.07
    """How far a total is drawn back toward the league's. Unshrunk, the highest and lowest overshoot."""
    shape: Shape = Shape()
    method: Method = Method()
    """Of the ratings that it was fitted on."""
    games: int = 0
    first: date = date.min
    last: date = date.min
    seasons: tuple[Season, ...] = ()

    def chances(self, sides: Sides, matchup: Matchup) -> Chances:
        away, home = (
            sides.usual * math.exp(sum(map(mul, self.weights, terms))) for terms in (sides.away, sides.home)
        )
        back = (2 * sides.league / (away + home)) ** self.shrinkage
        return play_out(away * back, home * back, self.shape, matchup)


def read_sides(ratings: Ratings, conditions: Conditions, matchup: Matchup) -> Sides:
    level, setting = conditions.level, conditions.setting(matchup)
    away, home = level.attacks(ratings, matchup)

    def terms(at_home: bool, ours: Attack, theirs: Attack) -> tuple[float, ...]:
        return 1, at_home, *ours, theirs.lineup + theirs.starter, *setting

    usual = level.usual(ratings, matchup)
    return Sides(level.runs.value, usual, terms(False, away, home), terms(True, home, away))


def play_out(away: float, home: float, shape: Shape, matchup: Matchup) -> Chances:
    """For sides that score so many runs in nine full innings, under that game's rules."""
    if matchup.home_bats_first:
        score = final_score(home, away, shape, matchup.innings, has_runner(matchup))
        return Chances(score.total, score.last_by, score.first_by)
    return Chances(*final_score(away, home, shape, matchup.innings, has_runner(matchup)))
