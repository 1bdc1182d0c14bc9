"""Seeded bootstrap intervals. Whole games are resampled, since bets on one game share its luck."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple, SupportsFloat

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RESAMPLES = 4000
_POOLS = 2500
"""More games than this are dealt at random into as many pools, so that the work stops growing."""
_DRAWS_AT_ONCE = 100_000


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float
    games: int

    @property
    def covers_zero(self) -> bool:
        return self.low <= 0 <= self.high

    def __format__(self, form: str) -> str:
        return f"{self.estimate:{form}} [{self.low:{form}}, {self.high:{form}}]"


def mean_interval(
    values: Sequence[SupportsFloat],
    games: Sequence[Hashable] | None = None,
    *,
    level: float = 0.95,
    resamples: int = RESAMPLES,
) -> Interval | None:
    """Of a mean, such as closing-line value per bet. Without `games`, each value is a game."""
    return ratio_interval(values, [1] * len(values), games, level=level, resamples=resamples)


def ratio_interval(
    amounts: Sequence[SupportsFloat],
    weights: Sequence[SupportsFloat],
    games: Sequence[Hashable] | None = None,
    *,
    level: float = 0.95,
    resamples: int = RESAMPLES,
) -> Interval | None:
    """Of one sum over another, such as profit over stake. Weights are positive. None for under two games."""
    import numpy as np  # A tick imports this module, and seldom resamples.

    numbers: dict[Hashable, int] = {}
    named = range(len(amounts)) if games is None else games
    group = np.array([numbers.setdefault(game, len(numbers)) for game in named])
    if len(numbers) < 2:
        return None
    random = np.random.default_rng(0)
    if len(numbers) > _POOLS:
        group = random.permutation(len(numbers))[group] % _POOLS
    above, below = (np.bincount(group, np.fromiter(map(float, side), float)) for side in (amounts, weights))
    is_even = not np.ptp(below)

    def resample(times: int) -> NDArray[np.float64]:
        drawn = random.integers(len(above), size=(times, len(above)))
        weight = below.sum() if is_even else below.take(drawn).sum(axis=1)
        return np.asarray(above.take(drawn).sum(axis=1) / weight)

    step = _DRAWS_AT_ONCE // len(above)
    ratios = np.concatenate([resample(min(step, resamples - done)) for done in range(0, resamples, step)])
    low, high = np.quantile(ratios, [(1 - level) / 2, (1 + level) / 2])
    return Interval(float(above.sum() / below.sum()), float(low), float(high), len(numbers))
