"""Predictions in a fraction of the memory, for walks that keep tens of thousands."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from msgspec.structs import replace

from strategy.evaluation.prediction import Opinion, OverUnder, Prediction
from strategy.forecast import Forecast

V = TypeVar("V")

_NONE: Mapping[str, Forecast] = {}


class _Row(Mapping[str, V]):
    """Rows that have the same names share one index of them."""

    __slots__ = ("_places", "_values")

    def __init__(self, names: Mapping[str, object], values: Sequence[V]) -> None:
        self._places = _places(tuple(names))
        self._values = values

    def __getitem__(self, name: str) -> V:
        return self._values[self._places[name]]

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def compact(prediction: Prediction) -> Prediction:
    """It reads the same, but that its forecasts lose the distributions, which only the site draws."""
    forecasts = [
        replace(forecast, chances=_numbers(forecast.chances), distributions=())
        for forecast in prediction.forecasts.values()
    ]
    return replace(
        prediction,
        pmf=array("d", prediction.pmf),
        baselines=_Row(prediction.baselines, tuple(map(_opinion, prediction.baselines.values()))),
        forecasts=_Row(prediction.forecasts, tuple(forecasts)) if forecasts else _NONE,
        facts=_Row(prediction.facts, tuple(prediction.facts.values())),
        terms=_numbers(prediction.terms),
    )


@lru_cache(maxsize=4096)
def _places(names: tuple[str, ...]) -> dict[str, int]:
    return {name: place for place, name in enumerate(names)}


def _numbers(named: Mapping[str, float]) -> Mapping[str, float]:
    return _Row(named, array("d", list(named.values())))


def _opinion(opinion: Opinion) -> Opinion:
    return opinion if isinstance(opinion, OverUnder) else _chances(tuple(opinion))


@lru_cache(maxsize=4096)
def _chances(chances: tuple[float, ...]) -> Sequence[float]:
    """A baseline says the same of many games."""
    return array("d", chances)
