"""After a resume from another ledger's orders, one contract is ordered to see whether the records are late.

Records that list it also list all that the other ledger placed before it, whatever time the exchange gives.
"""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct

from markets.orders import OrderState
from strategy.accounting.portfolio import Portfolio
from strategy.accounting.position import Order
from strategy.rule.limits import UNRESOLVED
from trader.risk.read_lag import LONG_LAG, READ_LAG, UNADMITTED_LAG


class Trial(Struct):
    """Private."""

    resume: int | None = None
    """The resume's place in the ledger, until the records list a later order of ours."""

    @property
    def is_on(self) -> bool:
        return self.resume is not None

    def note(self, listed: Collection[int]) -> None:
        """`listed` has the ids of our own orders that the records show."""
        if self.resume is not None and max(listed, default=0) > self.resume:
            self.resume = None

    def is_waiting(self, portfolio: Portfolio, now: datetime) -> bool:
        """Another may go after an hour if the last was perhaps lost, and after a day if it was accepted."""
        return any(
            now - order.at < (LONG_LAG if order.state in UNRESOLVED else UNADMITTED_LAG)
            for order in self._unlisted(portfolio)
        )

    def is_overdue(self, portfolio: Portfolio, now: datetime) -> bool:
        return any(now - order.at > READ_LAG for order in self._unlisted(portfolio))

    def _unlisted(self, portfolio: Portfolio) -> list[Order]:
        if self.resume is None:
            return []
        orders = (order for position in portfolio.positions.values() for order in position.orders)
        return [
            order for order in orders if order.id > self.resume and order.state is not OrderState.REJECTED
        ]
