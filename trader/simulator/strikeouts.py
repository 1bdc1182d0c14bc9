"""A made-up starter's strikeout ladder, with its true chances."""

from collections.abc import Iterator
from decimal import Decimal
from math import comb, exp
from statistics import fmean
from typing import NamedTuple

from sports.baseball.records import FinishedGame, Result
from trader.simulator.game_generator import STRIKEOUT_SHARE, Nine, Player

_RUNGS = (4, 6, 8)
"""Kalshi lists about seven. Three keep the demo quick."""


class Rung(NamedTuple):
    club: str
    pitcher: Player
    least: int
    chance: float

    @property
    def listing(self) -> tuple[str, str, Decimal]:
        """The end of its ticker, its label and its strike."""
        given, surname = self.pitcher.name.upper().split()
        outcome = f"{self.club}{given[0]}{surname}{self.pitcher.id % 100}-{self.least}"
        return outcome, f"{self.pitcher.name}: {self.least}+", self.least - Decimal("0.5")

    def pays(self, played: FinishedGame) -> bool:
        turns = (*played.away.appearances, *played.home.appearances)
        return self.least <= sum(
            turn.result is Result.STRIKEOUT for turn in turns if turn.pitcher == self.pitcher.id
        )


def rungs(club: str, fielding: Nine, batting: Nine) -> Iterator[Rung]:
    """He lasts whole innings, and each out is a strikeout or not. The batters are taken at their mean."""
    pitcher = fielding.starter
    share = STRIKEOUT_SHARE * fmean(exp(pitcher.whiffs + batter.whiffs) for batter in batting.batters)

    def reaches(least: int, outs: int) -> float:
        return 1 - sum(
            comb(outs, count) * share**count * (1 - share) ** (outs - count) for count in range(least)
        )

    for least in _RUNGS:
        chance = fmean(reaches(least, 3 * (pitcher.innings + more)) for more in (-1, 0, 1))
        yield Rung(club, pitcher, least, chance)
