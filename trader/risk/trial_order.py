"""When another ledger may have traded unseen, one contract is ordered to see whether the records are late.

Records that list it also list all that the other ledger placed before it, whatever time the exchange gives.
"""

from collections.abc import Collection
from datetime import datetime

from msgspec import Struct

from markets.orders import OrderState
from strategy.accounting.portfolio import Portfolio
from strategy.rule.limits import UNRESOLVED
from trader.risk.read_lag import LONG_LAG, UNADMITTED_LAG


class Trial(Struct):
    """Private."""

    after: int | None = None
    """The place in the ledger where it began, until the records list a later order of ours."""

    @property
    def is_on(self) -> bool:
        return self.after is not None

    def note(self, listed: Collection[int]) -> None:
        """`listed` has the ids of our own orders that the records show."""
        if self.after is not None and max(listed, default=0) > self.after:
            self.after = None

    def is_waiting(self, portfolio: Portfolio, now: datetime) -> bool:
        """A trial order is given up on after an hour if it was perhaps lost, and after a day if accepted."""
        return self.after is not None and any(
            order.id > self.after
            and order.state is not OrderState.REJECTED
            and now - order.at < (LONG_LAG if order.state in UNRESOLVED else UNADMITTED_LAG)
            for position in portfolio.positions.values()
            for order in position.orders
        )
