"""The gate that a family must clear to trade real money: its Brier score beats the close.

A record that is tested every day passes by luck sooner or later, so it is tested three times only.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from strategy.accounting.entries import Grade, Regrade
from strategy.evaluation.bootstrap import mean_interval

UNGATED = "winner"
"""The one family whose shipped model trades real money without a verdict."""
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


def graded_differences(grades: Iterable[Grade], models: Mapping[str, str]) -> dict[str, list[float]]:
    """For each family, under its model in `models`: the Brier score less the close's, game by game.

    A regrade takes the place of its grade.
    """
    scored: list[tuple[str, str, list[float]]] = []
    places: dict[int, int] = {}
    for grade in (grade for grade in grades if models.get(grade.family) == grade.model):
        differences = [
            float((mark.chance - mark.value) ** 2 - (mark.close - mark.value) ** 2)
            for mark in grade.marks
            if mark.close is not None and mark.value in (0, 1)
        ]
        if not isinstance(grade, Regrade):
            places[grade.seq] = len(scored)
            scored.append((grade.family, grade.game, differences))
        elif grade.grade in places:
            scored[places[grade.grade]] = grade.family, grade.game, differences
    games: dict[str, dict[str, list[float]]] = {family: defaultdict(list) for family in models}
    for family, game, differences in scored:
        if differences:
            games[family][game] += differences
    return {family: [fmean(marks) for marks in by_game.values()] for family, by_game in games.items()}


def last_look(games: int) -> int:
    """The latest look that a record of this many games has reached, or 0."""
    return max((look for look in LOOKS if look <= games), default=0)


def next_look(games: int) -> int | None:
    return min((look for look in LOOKS if look > games), default=None)


def judge(differences: Sequence[float]) -> Verdict | None:
    """The latest look's verdict, if there has been one. One difference for each game, oldest first."""
    look = last_look(len(differences))
    interval = look and mean_interval(differences[:look], level=2 * CONFIDENCE - 1, resamples=RESAMPLES)
    return Verdict(interval.games, interval.estimate, interval.high) if interval else None
