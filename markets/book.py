"""An order book. Kalshi lists only bids: an ask on one side is a bid on the other."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct

from markets.contract import Side
from markets.money import ONE, ZERO, Count, Price

Level: TypeAlias = tuple[Price, Count]


class Book(Struct, frozen=True, gc=False):
    yes: tuple[Level, ...] = ()
    """Bids for YES, best first."""
    no: tuple[Level, ...] = ()

    @classmethod
    def of(cls, yes: Iterable[Level], no: Iterable[Level]) -> "Book":
        """From bids in any order. Empty levels are dropped."""
        return cls(_best_first(yes), _best_first(no))

    def bids(self, side: Side) -> tuple[Level, ...]:
        return self.yes if side is Side.YES else self.no

    def asks(self, side: Side) -> list[Level]:
        """Offers to sell `side`, cheapest first."""
        return [(ONE - price, size) for price, size in self.bids(side.other)]

    def bid(self, side: Side) -> Price | None:
        bids = self.yes if side is Side.YES else self.no
        return bids[0][0] if bids else None

    def ask(self, side: Side) -> Price | None:
        bids = self.no if side is Side.YES else self.yes
        return ONE - bids[0][0] if bids else None

    def without(self, side: Side, sizes: Mapping[Price, Count]) -> "Book":
        """This book with `sizes` taken out of the bids for `side`."""
        left = _best_first((price, size - sizes.get(price, ZERO)) for price, size in self.bids(side))
        return Book(left, self.no) if side is Side.YES else Book(self.yes, left)


def _best_first(levels: Iterable[Level]) -> tuple[Level, ...]:
    return tuple(sorted([level for level in levels if level[1] > ZERO], reverse=True))
