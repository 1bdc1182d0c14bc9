"""What a model says about one bet."""

from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum
from typing import TypeAlias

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
    """From 0, and with its whole tail, since its mean is taken from it."""
    subject: str = ""
    """Whose count it is, where outcomes of other bets go by that name."""


class Rating(Struct, frozen=True, array_like=True, gc=False):
    """What a model makes of one player or club."""

    name: str
    value: float
    share: float = 1
    """How much of its term rests on it."""


class Term(Struct, frozen=True):
    """One part of a side's strength."""

    name: str
    effect: float
    """What it adds to that side's chance, and takes from the other's."""
    ratings: tuple[Rating, ...] = ()
    unit: str = ""
    """Of the ratings, in words."""


Explanation: TypeAlias = Mapping[str, tuple[Term, ...]]
"""By outcome, for a bet that has two. Each one's chance is a half, plus its effects, less the other's."""


class Forecast(Struct, frozen=True, kw_only=True):
    chances: Mapping[str, float]
    """By outcome, under the names that `Link.yes` uses. NO is one minus YES."""
    layer: Layer = Layer.EARLY
    stake: Decimal = ONE
    """Share of the usual size to bet, where the model knows that it knows less."""
    yes_margin: Decimal = Decimal(0)
    """Edge that buying YES needs on top of the portfolio's `min_edge`, where the model leans that way."""
    distributions: tuple[Distribution, ...] = ()
    explanation: Explanation | None = None
    is_race: bool = False
    """Each contract is on an entrant of its own, so that a wild price on one casts no doubt on the rest."""
