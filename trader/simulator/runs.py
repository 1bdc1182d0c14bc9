"""A made-up game's totals and run lines, with their true chances."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from statistics import fmean
from typing import NamedTuple

from markets.kalshi.baseball_runs import SPREAD_SERIES, TOTAL_SERIES
from sports.baseball.records import FinishedGame, Matchup
from strategy.baseball.runs.score import Shape, final_score
from trader.simulator.game_generator import Nine, run_chances

_TOTALS, _MARGIN = (8, 10), 2
"""Kalshi lists about eleven totals and three margins. A few keep the demo quick."""


class Line(NamedTuple):
    """It pays when the sides' runs, each times its sign, come to `least`."""

    series: str
    club: str
    least: int
    signs: tuple[int, int]
    chance: float

    @property
    def listing(self) -> tuple[str, str, Decimal]:
        """The end of its ticker, its label and its strike."""
        strike = self.least - Decimal("0.5")
        label = f"{self.club} wins by over {strike} runs" if self.club else f"Over {strike} runs scored"
        return f"{self.club}{self.least}", label, strike

    def pays(self, played: FinishedGame) -> bool:
        return self.signs[0] * played.away.runs + self.signs[1] * played.home.runs >= self.least


def lines(matchup: Matchup, away: Nine, home: Nine) -> Iterator[Line]:
    """From each side's true mean and variance. The toy game has no free runner, and no manager."""
    sides = run_chances(away, home)
    dispersion = fmean((_moment(side, 2) - _moment(side, 1) ** 2) / _moment(side, 1) - 1 for side in sides)
    shape = Shape(dispersion=dispersion, level=1, one_run=1)
    score = final_score(_moment(sides[0], 1), _moment(sides[1], 1), shape)
    for least in _TOTALS:
        yield Line(TOTAL_SERIES, "", least, (1, 1), sum(score.total[least:]))
    yield Line(SPREAD_SERIES, matchup.away.club, _MARGIN, (1, -1), sum(score.first_by[_MARGIN:]))
    yield Line(SPREAD_SERIES, matchup.home.club, _MARGIN, (-1, 1), sum(score.last_by[_MARGIN:]))


def _moment(chances: Sequence[float], power: int) -> float:
    return sum(pow(float(runs), power) * chance for runs, chance in enumerate(chances))
