"""The joint distribution of a game's final score, from how fast each side scores and how games end.

A side's runs in any number of innings are negative binomial, with a variance in proportion to their mean.
The side that bats last skips its last turn if it leads and stops once it does, and a level game goes on.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from operator import mul
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from sports.baseball.records import Matchup

FIRST_FREE_RUNNER = 2020
_MOST_RUNS, _MOST_IN_AN_INNING = 30, 9
_MOST_IN_A_GAME = 50
"""The record is 49."""


class Shape(Struct, frozen=True, kw_only=True):
    dispersion: float = 1.22
    """A side's variance over its mean, less one."""
    level: float = 0.82
    one_run: float = 0.93
    """Leads grow, as the club ahead sends out its best relievers. So a game that is level after regulation,
    or won in its last turn, counts for less than independent sides would have it, as does a one-run game."""
    walk_offs: tuple[float, ...] = (0.88, 0.075, 0.031, 0.014)
    """By the margin, from 1. Only a home run wins by more."""
    runner: float = 0.46
    """How often the extra innings' free runner comes home when nobody else does. Otherwise he always does."""


class Score(NamedTuple):
    """Chances by number of runs, from 0."""

    total: tuple[float, ...]
    first_by: tuple[float, ...]
    last_by: tuple[float, ...]
    """The winning margins of the side that bats first, and of the other. Together they add up to 1."""


@lru_cache(maxsize=512)
def final_score(first: float, last: float, shape: Shape, innings: int = 9, runner: bool = False) -> Score:
    """`first` and `last` are the sides' mean runs in nine full innings, in batting order."""

    def runs(rate: float, turns: int, most: int = _MOST_RUNS) -> list[float]:
        return negative_binomial(rate * turns / 9, shape.dispersion, most)

    game = _Play(runs(first, innings), runs(last, innings - 1), runs(last, innings), shape)
    top, bottom = (runs(rate, 1, _MOST_IN_AN_INNING) for rate in (first, last))
    if runner:
        top, bottom = _with_runner(top, shape.runner), _with_runner(bottom, shape.runner)
    extra = _Play(top, [1.0] + [0.0] * (len(top) - 1), bottom, replace(shape, level=1, one_run=1))

    visits = _visits(game.level, extra.level)
    for each, chance in enumerate(visits):
        for total, more in zip(range(2 * each, _MOST_IN_A_GAME + 1), extra.total, strict=False):
            game.total[total] += chance * more
    played = sum(visits)
    for margins, extra_margins in ((game.first_by, extra.first_by), (game.last_by, extra.last_by)):
        for margin, more in enumerate(extra_margins):
            margins[margin] += played * more

    totals, won = game.total[: _MOST_IN_A_GAME + 1], sum(game.first_by) + sum(game.last_by)
    return Score(_over(totals, sum(totals)), _over(game.first_by, won), _over(game.last_by, won))


def has_runner(matchup: Matchup) -> bool:
    """Whether each extra inning starts with a runner on second."""
    return matchup.day.year >= FIRST_FREE_RUNNER and not matchup.postseason


def negative_binomial(mean: float, dispersion: float, most: int) -> list[float]:
    """From 0 to `most`, for a variance of `mean * (1 + dispersion)`."""
    chances = [(1 + dispersion) ** (-mean / dispersion)]
    for count in range(most):
        chances.append(chances[-1] * (mean + dispersion * count) / ((1 + dispersion) * (count + 1)))
    return chances


class _Play:
    """How regulation, or one extra inning, can end. The chances are weighted, and do not add up to 1."""

    def __init__(
        self, first: Sequence[float], resting: Sequence[float], batting: Sequence[float], shape: Shape
    ) -> None:
        """The last side's runs are `resting` before its last turn, and `batting` after the whole of it."""
        size = len(first)
        self.total = total = [0.0] * (2 * size + len(shape.walk_offs))
        self.first_by = first_by = [0.0] * size
        self.last_by = last_by = [0.0] * size
        self.level = [shape.level * ours * theirs for ours, theirs in zip(first, batting, strict=True)]
        """By the runs that each side has."""

        weights = [0.0, shape.one_run] + [1.0] * size
        for low in range(size):
            first_has, last_has = first[low], batting[low]
            for margin in range(1, size - low):
                first_wins = weights[margin] * last_has * first[low + margin]
                last_wins = weights[margin] * first_has * resting[low + margin]
                first_by[margin] += first_wins
                last_by[margin] += last_wins
                total[2 * low + margin] += first_wins + last_wins

        # Not ahead before the last turn, less still not ahead after it.
        overtakes = accumulate(before - after for before, after in zip(resting, batting, strict=True))
        for runs, (first_has, overtaken) in enumerate(zip(first, overtakes, strict=True)):
            for margin, share in enumerate(shape.walk_offs, 1):
                walk_off = shape.level * first_has * overtaken * share
                last_by[margin] += walk_off
                total[2 * runs + margin] += walk_off


def _visits(level: Sequence[float], stays_level: Sequence[float]) -> list[float]:
    """How many extra innings are expected to begin at 0-0, at 1-1, and so on."""
    visits: list[float] = []
    for chance in level:
        arrivals = sum(map(mul, reversed(visits), stays_level[1:]))
        visits.append((chance + arrivals) / (1 - stays_level[0]))
    return visits


def _with_runner(inning: Sequence[float], alone: float) -> list[float]:
    return [inning[0] * (1 - alone), inning[0] * alone, *inning[1:]]


def _over(chances: Sequence[float], whole: float) -> tuple[float, ...]:
    return tuple([chance / whole for chance in chances])
