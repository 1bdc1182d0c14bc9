"""What is remembered of the exchange account from one tick to the next."""

from datetime import UTC, datetime

from msgspec import Struct, field

from db.state import Document
from markets.money import Count
from trader.execution.payouts import Ownership
from trader.risk.inherited import Inherited
from trader.risk.privacy import CashRounding
from trader.risk.read_lag import CLOCKS_DIFFER, LONG_LAG, READ_LAG, UNADMITTED_LAG
from trader.risk.trial_order import Trial
from trader.risk.unseen import UnseenOrders

EVER = datetime(2000, 1, 1, tzinfo=UTC)
NEXT_READING = datetime(9000, 1, 1, tzinfo=UTC)
"""Stands for the time of the next reading. Kalshi refuses that if our clock is far out."""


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
    resumed_at: datetime = EVER
    """The first reading after a resume from another ledger's orders. It may have traded until then."""
    strange: dict[str, str] = {}
    """Another ledger's orders, seen while placing. The next tick halts on them, whatever it reads."""
    trial: Trial = field(default_factory=Trial)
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

    @property
    def must_reach(self) -> datetime:
        """Records that end before this may lack the orders of another ledger."""
        return max(self.watched_from - READ_LAG, self.resumed_at + CLOCKS_DIFFER)

    def note_reading(self, as_of: datetime, now: datetime) -> None:
        records_jumped = as_of - (self.read_to or EVER) > LONG_LAG
        self.watched_from = now if records_jumped else min(self.watched_from, now)
        self.resumed_at = min(self.resumed_at, now)
        self.read_to = as_of


PRIVATE = Document("account", Private)
