"""What a user's own model must provide, whether it is a table or Python. It gives chances and nothing else.

The tick lists its series, finds each contract's game, and trades it as a family of the model's name.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from markets.contract import Contract, Link
from markets.skips import Reason, Skip
from sports.game import Contest
from strategy.accounting.entries import USERS
from strategy.forecast import Forecast

TABLE = f"{USERS}table/"
"""Starts the `model` of a table's family, whose fingerprint cannot cover what made its forecasts."""


@dataclass(frozen=True)
class Offer:
    """A listed contract, with all that the shipped sports know of it."""

    contract: Contract
    game: Contest | None = None
    """None unless a shipped sport knows the game."""
    link: Link | None = None
    """None unless a shipped family prices the contract. So is `forecast`."""
    forecast: Forecast | None = None
    objection: Reason | None = None
    """Why the shipped models may not trade the game now, such as ratings that are behind."""


@dataclass(frozen=True)
class Chance:
    yes: float
    start: datetime | None = None
    """Needed unless a shipped sport knows the game. The earliest start that anyone gives is used."""
    valid_until: datetime | None = None


class UserModel(Protocol):
    @property
    def name(self) -> str:
        """Of its family and its paper portfolio. See `family_names.name_flaw`."""

    @property
    def model(self) -> str:
        """`entries.USERS`, then a name that changes with anything known to change a forecast."""

    @property
    def series(self) -> Sequence[str]:
        """The Kalshi series to list for it."""

    def chances(self, offers: Sequence[Offer]) -> Mapping[str, Chance | Skip]:
        """By ticker, for the contracts that it has a view on. It must return in good time, or raise."""


class ModelSource(Protocol):
    """It is made as `ModelSource(settings, network, database)`. Register it in `registry.MODEL_SOURCES`."""

    name: str

    def models(self, remember: bool) -> Sequence[UserModel]:
        """Asked in every tick. Empty if the operator has set up none. Only a tick may `remember`."""
