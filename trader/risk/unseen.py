"""Our orders that the exchange's listings have never shown, and which may have filled unseen."""

from collections.abc import Collection, Iterable
from datetime import datetime, time

from msgspec import Struct
from msgspec.structs import replace

from markets.broker import OrderReport
from markets.money import ZERO, Dollars
from markets.orders import OrderState
from strategy.accounting.portfolio import Portfolio
from trader.risk.stakes import Stake, intended_stake
from wire.clock import EASTERN


class UnseenOrders(Struct):
    """Private. Each stays an open stake until the records show an order that was placed after it expired."""

    unproven: dict[int, tuple[datetime, Stake]] = {}
    """By our order's id: when it expires, and its stake. It may outlast its position in the portfolio."""
    proven_to: datetime | None = None

    @property
    def days_placed(self) -> list[datetime]:
        """The start of each one's day. Listings must go back that far for it to be found."""
        return [datetime.combine(stake.placed, time(), EASTERN) for _, stake in self.unproven.values()]

    def note(
        self, portfolio: Portfolio, listed: Collection[int], shown: Iterable[OrderReport], now: datetime
    ) -> None:
        """`listed` has the ids of our own orders among all that are `shown`."""
        for position in portfolio.positions.values():
            for order in position.orders:
                if order.state in (OrderState.ABSENT, OrderState.RESTING):
                    self.unproven[order.id] = order.expires, intended_stake(position, order)
        for order_id in listed:
            self.unproven.pop(order_id, None)
        times = [order.created for order in shown if order.created <= now]
        if self.proven_to:
            times.append(min(self.proven_to, now))  # A resume may have been given by a wrong clock.
        if times:
            self.prove(max(times))

    def prove(self, until: datetime) -> None:
        self.proven_to = until
        self.unproven = {key: (end, stake) for key, (end, stake) in self.unproven.items() if end >= until}

    def stakes(self) -> dict[int, Stake]:
        return {order_id: replace(stake, open=True) for order_id, (_, stake) in self.unproven.items()}

    def expired(self, now: datetime) -> Dollars:
        return sum((stake.cost for expires, stake in self.unproven.values() if expires < now), ZERO)
