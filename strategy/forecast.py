"""What a model says about one bet."""

from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct

from markets.money import ONE


class Layer(StrEnum):
    EARLY = "early"
    """Made before the line-ups are posted."""
    CONFIRMED = "confirmed"


class Distribution(Struct, frozen=True):
    """The chances of a count, for the site to draw."""

    title: str
    pmf: tuple[float, ...]
    """From 0."""
    subject: str = ""
    """Whose count it is, where outcomes of other bets go by that name."""


class Forecast(Struct, frozen=True, kw_only=True):
    chances: Mapping[str, float]
    """By outcome, under the names that `Link.yes` uses. NO is one minus YES."""
    layer: Layer = Layer.EARLY
    stake: Decimal = ONE
    """Share of the usual size to bet, where the model knows that it knows less."""
    yes_margin: Decimal = Decimal(0)
    """Edge that buying YES needs on top of the portfolio's `min_edge`, where the model leans that way."""
    distributions: tuple[Distribution, ...] = ()
