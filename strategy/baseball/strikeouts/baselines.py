"""The simple method that the strikeout model has to beat."""

from math import exp, factorial

from strategy.baseball.strikeouts.model import MOST_STRIKEOUTS

_USUAL = 4.8
_KEPT, _PRIOR = 15, 3
"""Starts."""


class RecentStarts:
    """A Poisson count about the mean of a pitcher's latest starts, drawn toward the league's."""

    def __init__(self) -> None:
        self._counts: dict[int | None, list[int]] = {}

    def note(self, pitcher: int | None, strikeouts: int) -> None:
        self._counts.setdefault(pitcher, []).append(strikeouts)

    def distribution(self, pitcher: int | None) -> list[float]:
        counts = self._counts.get(pitcher, [])[-_KEPT:]
        mean = (sum(counts) + _PRIOR * _USUAL) / (len(counts) + _PRIOR)
        return [exp(-mean) * mean**count / factorial(count) for count in range(MOST_STRIKEOUTS + 1)]
