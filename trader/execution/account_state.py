"""What is remembered of the exchange account from one tick to the next."""

from datetime import UTC, datetime

from msgspec import Struct, field

from db.state import Document
from markets.money import Count
from trader.execution.payouts import Ownership
from trader.risk.inherited import Inherited
from trader.risk.privacy import CashRounding
from trader.risk.read_lag import UNADMITTED_LAG
from trader.risk.unseen import UnseenOrders

EVER = datetime(2000, 1, 1, tzinfo=UTC)


class Private(Struct):
    """Never public. Counts are by ticker, and negative for NO."""

    read_to: datetime | None = None
    manual: dict[str, Count] = {}
    """What the operator holds in markets where we have traded too."""
    flat_at: dict[str, datetime] = {}
    """In each of those markets, a time at which the operator is known to have held nothing."""
    differing_since: dict[str, datetime] = {}
    watched_from: datetime = EVER
    """The first reading, or the first after a break, in which another ledger may have traded."""
    strange_at: datetime = EVER
    """The latest reading with another ledger's order that the operator had not accepted."""
    inherited: Inherited = field(default_factory=Inherited)
    unseen: UnseenOrders = field(default_factory=UnseenOrders)
    ownership: Ownership = field(default_factory=Ownership)
    rounding: CashRounding = field(default_factory=CashRounding)

    @property
    def unread_from(self) -> datetime:
        """A new ledger reads the account's whole history, to find any ledger that came before it."""
        if self.read_to is None:
            return EVER
        resting = [order.created for order in self.inherited.unsettled.values() if order.remaining]
        return min([self.read_to - UNADMITTED_LAG, *resting, *self.unseen.days_placed])


PRIVATE = Document("account", Private)
