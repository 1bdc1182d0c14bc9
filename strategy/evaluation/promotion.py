"""The test that a family must pass to trade real money: its Brier score beats the close.

A record that is tested every day passes by luck sooner or later, so it is tested three times only.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from strategy.accounting.entries import Grade, Regrade
from strategy.evaluation.bootstrap import mean_interval
from strategy.evaluation.scoring import brier, mean_by_game

EXEMPT_FAMILY = "winner"
"""The one family whose shipped model trades real money without a verdict."""
LOOKS = (200, 400, 800)
CONFIDENCE = 0.983
RESAMPLES = 20_000


class Look(NamedTuple):
    """What the test found at one of `LOOKS`. The ledger's verdict records it."""

    games: int
    difference: float
    """The model's mean Brier score minus the close's. Below zero, the model did better."""
    bound: float
    """The difference is below this, with `CONFIDENCE`."""

    @property
    def cleared(self) -> bool:
        return self.bound < 0


def graded_differences(grades: Iterable[Grade], models: Mapping[str, str]) -> dict[str, list[float]]:
    """For each family, under its model in `models`: the Brier score less the close's, game by game.

    A regrade takes the place of its grade.
    """
    scored: dict[str, dict[int, list[tuple[str, float]]]] = {family: {} for family in models}
    for grade in grades:
        if models.get(grade.family) == grade.model:
            first = grade.grade if isinstance(grade, Regrade) else grade.seq
            scored[grade.family][first] = [
                (grade.game, float(brier(mark.chance, mark.value) - brier(mark.close, mark.value)))
                for mark in grade.marks
                if mark.close is not None and mark.value in (0, 1)
            ]
    return {family: mean_by_game(chain.from_iterable(own.values())) for family, own in scored.items()}


def last_look(games: int) -> int:
    """The latest look that a record of this many games has reached, or 0."""
    return max((look for look in LOOKS if look <= games), default=0)


def next_look(games: int) -> int | None:
    return min((look for look in LOOKS if look > games), default=None)


def judge(differences: Sequence[float]) -> Look | None:
    """The latest look's verdict, if there has been one. One difference for each game, oldest first."""
    look = last_look(len(differences))
    interval = look and mean_interval(differences[:look], level=2 * CONFIDENCE - 1, resamples=RESAMPLES)
    return Look(interval.games, interval.estimate, interval.high) if interval else None
