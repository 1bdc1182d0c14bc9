"""Open positions at the present bid. What they would gain there is never added to realised profit."""

from datetime import date, datetime, timedelta

from msgspec import Struct

from markets.contract import Side
from markets.money import Count, Dollars, Price, dollars
from strategy.accounting.position import Position
from trader.engine.bids import Bids

_MINUTE = timedelta(minutes=1)


class HeldPosition(Struct):
    id: int
    ticker: str
    side: Side
    count: Count
    cost: Dollars
    bet: str
    title: str
    outcome: str
    day: date
    """Of its game."""
    bid: Price | None
    """The best for the side that is held."""
    bid_at: datetime | None
    """When its book was last read. With no `bid`, nobody was buying then."""
    unrealised: Dollars | None
    """Its worth at the bid less its cost, which has the fees paid. The fee for selling is not taken off."""

    def bid_age(self, now: datetime) -> str:
        if self.bid_at is None:
            return "never read"
        minutes = (now - self.bid_at) // _MINUTE
        if minutes < 1:
            return "under a minute ago"
        if minutes < 120:
            return f"{minutes} min ago"
        return f"{minutes // 60} hours ago" if minutes < 48 * 60 else f"{minutes // (24 * 60)} days ago"

    def in_words(self, now: datetime) -> str:
        count = f"{self.count.normalize():f}"
        held = f"{self.day} {self.title}: {count} on {self.outcome}, cost {dollars(self.cost)}"
        if self.bid is None or self.unrealised is None:
            return f"{held}, no bid ({self.bid_age(now)})"
        gain = dollars(self.unrealised, signed=True)
        return f"{held}, bid {self.bid:.3f} ({self.bid_age(now)}), unrealised {gain}"


def held_position(position: Position, bids: Bids | None) -> HeldPosition:
    # The loss of one that was written off has been realised, so no bid may count it again.
    bid = bids.best[position.side] if bids and not position.written_off else None
    return HeldPosition(
        id=position.id,
        ticker=position.ticker,
        side=position.side,
        count=position.count,
        cost=position.cost,
        bet=position.bet,
        title=position.title,
        outcome=position.outcome,
        day=position.day,
        bid=bid,
        bid_at=bids.at if bids else None,
        unrealised=None if bid is None else position.count * bid - position.cost,
    )
