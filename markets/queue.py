"""Public trades, and the queue that a simulated order waits in. Kalshi fills by price, and then by time."""

from datetime import UTC, datetime

from msgspec import Struct

from markets.contract import Side
from markets.money import ZERO, Count, Price


class Trade(Struct, frozen=True, gc=False, array_like=True):
    """A trade on the public book, in which the taker bought `taker` from a bid for the other side."""

    at: datetime
    taker: Side
    yes_price: Price
    count: Count


class Queue(Struct):
    """The other people's bids that are ahead of one order, at its price."""

    ahead: Count = ZERO
    counted_to: datetime = datetime.min.replace(tzinfo=UTC)
    """Trades up to this time are already out of `ahead`, or came before the order."""

    def advance(self, side: Side, price: Price, trade: Trade, count: Count) -> Count:
        """How many of a trade's last `count` contracts get as far as a bid for `side` at `price`."""
        sold_at = side.price(trade.yes_price)
        if trade.taker is side or sold_at > price or trade.at <= self.counted_to:
            return ZERO
        if sold_at < price:
            self.ahead = ZERO
        passed = min(self.ahead, count)
        self.ahead -= passed
        return count - passed

    def shorten(self, shown: Count, now: datetime) -> None:
        """No more can be ahead than the book shows. Any other cancel is taken to be from behind."""
        if shown < self.ahead:
            self.ahead = shown
            # The book may reflect a trade that is not listed yet, which must not count a second time.
            self.counted_to = max(self.counted_to, now)
