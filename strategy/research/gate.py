"""The gate that a family must clear to trade real money: its Brier score beats the close.

A record that is tested every day passes by luck sooner or later, so it is tested three times only.
"""

from collections.abc import Sequence
from typing import NamedTuple

from strategy.research.bootstrap import mean_interval

LOOKS = (200, 400, 800)
CONFIDENCE = 0.983
RESAMPLES = 20_000


class Verdict(NamedTuple):
    games: int
    """The look that it was reached at."""
    difference: float
    """The model's mean Brier score minus the close's. Below zero, the model did better."""
    bound: float
    """The difference is below this, with `CONFIDENCE`."""

    @property
    def cleared(self) -> bool:
        return self.bound < 0


def last_look(games: int) -> int | None:
    """The latest look that a record of this many games has reached. A verdict changes only when this does."""
    return max((look for look in LOOKS if look <= games), default=None)


def next_look(games: int) -> int | None:
    return min((look for look in LOOKS if look > games), default=None)


def judge(differences: Sequence[float]) -> Verdict | None:
    """The latest look's verdict, if there has been one. One difference for each game, oldest first."""
    look = last_look(len(differences))
    interval = look and mean_interval(differences[:look], level=2 * CONFIDENCE - 1, resamples=RESAMPLES)
    return Verdict(interval.games, interval.estimate, interval.high) if interval else None
