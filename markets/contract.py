"""A contract that pays $1 if something happens, and how it is tied to a game."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct

from markets.fees import FeeTerms
from markets.money import ONE, Count, Price


class Side(StrEnum):
    YES = "yes"
    NO = "no"

    @property
    def other(self) -> "Side":
        return Side.NO if self is Side.YES else Side.YES

    def price(self, yes_price: Price) -> Price:
        """This side's price given the YES price, or the YES price given this side's."""
        return yes_price if self is Side.YES else ONE - yes_price

    def signed(self, count: Count) -> Count:
        """As the exchange counts a holding, which is negative for NO."""
        return count if self is Side.YES else -count


class Contract(Struct, frozen=True, kw_only=True):
    ticker: str
    event: str
    series: str
    active: bool = True
    """Open for trading now."""
    shard: int = 0
    fees: FeeTerms | None = None
    """None where the exchange did not say."""
    label: str = ""
    """The exchange's words for the YES side."""
    title: str = ""
    """The exchange's words for the event."""
    strike: Decimal | None = None
    strike_type: str = ""
    finalized: bool = False
    settlement: Price | None = None
    """What YES was paid, once the market is finalized."""
    settled_at: datetime | None = None


class Link(Struct, frozen=True, kw_only=True):
    """What a contract is a bet on."""

    game: str
    bet: str
    """Names the contracts of this game that are one bet, such as `winner` or one pitcher's ladder.

    A portfolio backs at most one outcome of a bet.
    """
    yes: str
    """The outcome that YES pays on, as the forecast names it and in words a reader can follow."""
    no: str
    """Likewise for NO. Two sides that name the same outcome are two routes to one position."""
    start: datetime | None = None
    """The start that the ticker states, if it states one."""
