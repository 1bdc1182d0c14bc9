"""What moves the log-odds of a strikeout in one plate appearance, apart from who takes part in it."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from operator import mul
from typing import NamedTuple

from sports.baseball.records import Batting, FinishedGame, Matchup, PlateAppearance, Team

Meeting = tuple[bool, ...]
"""The terms of `Slopes` from `both_right` on."""

_MILD = 72
"""Fahrenheit, as under a roof."""


class Slopes(NamedTuple):
    level: float
    pitcher_at_home: float
    ten_degrees_warmer: float
    ten_mph_blowing_out: float
    both_right: float
    both_left: float
    relief: float
    second_time_through: float
    third_time_through: float


class Scales(NamedTuple):
    """How far each kind of effect spreads, as a standard deviation."""

    pitcher: float
    batter: float
    park: float
    umpire: float


def setting(matchup: Matchup, fielding: Team) -> tuple[float, ...]:
    """The terms of `Slopes` that hold for a whole game. Unknown weather is taken to be mild and still."""
    temperature, wind = matchup.weather.temperature or _MILD, matchup.weather.wind_out or 0
    return 1, fielding is matchup.home, (temperature - _MILD) / 10, wind / 10


def meeting(bats_left: bool | None, throws_left: bool, faced: int | None) -> Meeting:
    """`faced` is the starter's earlier batters, or None in relief. A switch hitter has no hand."""
    same, times = bats_left is throws_left, (faced or 0) // 9
    return same and not throws_left, same and throws_left, faced is None, times == 1, times > 1


def meetings(turns: Batting, starter: int | None) -> Iterator[tuple[PlateAppearance, Meeting]]:
    for number, turn in enumerate(turns.appearances):
        faced = number if turn.pitcher == starter else None
        yield turn, meeting(turn.bats_left, turn.throws_left, faced)


def halves(game: FinishedGame) -> tuple[tuple[Batting, Team, Team], ...]:
    """What a side did at the plate, that side, and the one in the field. The visitors' pitchers first."""
    away, home = game.matchup.away, game.matchup.home
    return (game.home, home, away), (game.away, away, home)


def dot(weights: tuple[float, ...], terms: tuple[float, ...]) -> float:
    total: float = sum(map(mul, weights, terms))
    return total


@lru_cache(maxsize=1)
def meeting_shifts(slopes: Slopes) -> dict[Meeting, float]:
    """The log-odds of every meeting, because an update looks up millions."""
    own = slopes[Slopes._fields.index("both_right") :]
    return {terms: dot(own, terms) for terms in product((False, True), repeat=len(own))}
