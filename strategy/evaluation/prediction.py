"""A forecast of something that has since happened, in one shape for every family."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import TypeAlias

from msgspec import Struct

from strategy.forecast import Forecast

Key: TypeAlias = tuple[str, str]
"""A game's id, and the side where it has a prediction for each."""


class OverUnder(Struct, frozen=True):
    """A view of a count at one line. On a whole-number line, `over` is given that there is no push."""

    line: float
    over: float


Opinion: TypeAlias = Sequence[float] | OverUnder
"""Somebody else's chances for the outcomes of `Prediction.pmf`, or for one line of a count."""


class Prediction(Struct, frozen=True, kw_only=True):
    game: str
    side: str = ""
    day: date
    away: str
    home: str
    pmf: Sequence[float]
    """The chances of the study's `outcomes` in order, or of each count from 0."""
    actual: int
    """What happened, as an index of `pmf`. A count may lie past its end."""
    baselines: Mapping[str, Opinion] = {}
    """What simple methods forecast, from the same past, by name."""
    forecasts: Mapping[str, Forecast] = {}
    """By `Link.bet`, as the live family gives them. Needed only when `Trial.trading` is set."""
    facts: Mapping[str, object] = {}
    """The sport's own columns for `--out`, such as the score. One side's begins `home_` or `away_`."""
    terms: Mapping[str, float] = {}
    """What the model made the forecast from, by name."""

    @property
    def key(self) -> Key:
        return self.game, self.side

    @property
    def mean(self) -> float:
        return sum(count * chance for count, chance in enumerate(self.pmf))


def span(predictions: Sequence[Prediction]) -> tuple[date, date]:
    """The first day and the last. With no predictions, no day lies between them."""
    days = [prediction.day for prediction in predictions]
    return min(days, default=date.max), max(days, default=date.min)
