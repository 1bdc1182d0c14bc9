"""Finds the real orders that the operator cancelled at the exchange.

Kalshi's records say when an order ended, and not why. It is put down to the operator once every other cause
is ruled out: its expiry, a cancel of ours, a trade against the same account, a pause, a halt or a close.
"""

from collections.abc import Iterable
from datetime import datetime, time, timedelta

from msgspec import Struct

from db.ledger import Ledger
from db.state import Document
from markets.broker import OrderReport, Statement, Venue
from markets.money import ONE
from markets.orders import OrderState
from strategy.accounting.position import Order, Position
from trader.risk.read_lag import CLOCKS_DIFFER, READ_LAG
from wire.clock import EASTERN

IN_FLIGHT = CLOCKS_DIFFER + timedelta(seconds=15)
"""How long after we send a cancel it may still end an order: Kalshi must accept its time, and then act."""
AT_ONCE = timedelta(seconds=2)
"""Between two of the exchange's own times."""
_THURSDAY = 3
_MAINTENANCE = time(3), time(5)
"""US Eastern."""


class _Watched(Struct):
    asked: list[datetime] = []
    """When we sent cancels that may have taken it off the book."""
    resting_at: datetime | None = None
    """How far the records reached when they last showed it resting after one of those."""
    interrupted: bool = False
    """Its market was seen not to be trading, which no order of ours outlasts."""
    trading_at: datetime | None = None
    """When its market was last known to be trading."""

    def we_cancelled(self, ended: datetime | None) -> bool:
        if ended is None:
            return any((self.resting_at or at) - at <= IN_FLIGHT for at in self.asked)
        return any(-CLOCKS_DIFFER <= ended - at <= IN_FLIGHT for at in self.asked)


class _Ended(Struct, frozen=True):
    position: Position
    order: int
    at: datetime


class _State(Struct):
    watched: dict[int, _Watched] = {}
    """By order."""
    ended: list[_Ended] = []
    """Nothing in the account explains them, and their markets have yet to be looked at."""


_STATE = Document("cancels", _State)


class CancelWatch:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._state = _STATE.get(ledger.database) or _State()

    @property
    def has_unexplained(self) -> bool:
        return bool(self._state.ended)

    def asking(self, order: int, now: datetime) -> None:
        """Stored before the cancel is sent, so that it is known as ours after a lost reply or a crash."""
        self._watch(order).asked.append(now)
        self._ledger.commit()

    def missed(self, order: int) -> None:
        """Our latest cancel is known to have removed nothing."""
        self._watch(order).asked.pop()

    def note(
        self, position: Position, order: Order, report: OrderReport, statement: Statement, now: datetime
    ) -> None:
        """Look at a report, before the ledger takes its word. One that was cut down ends short too."""
        if report.state is OrderState.RESTING and self._state.watched.get(order.id, _Watched()).asked:
            self._watch(order.id).resting_at = statement.as_of
        ended_short = report.state is not OrderState.RESTING and report.filled < order.count
        if not ended_short or order.state in (OrderState.CANCELLED, OrderState.EXPIRED, OrderState.FILLED):
            return
        ours = self._watch(order.id).we_cancelled(report.updated)
        if ours or _never_rested(order, report) or _met_own_order(report, statement):
            return
        if not _has_expired(order, report, statement, now):
            self._state.ended.append(_Ended(position, order.id, report.updated or now))

    def judge(
        self, unfinished: Iterable[tuple[Position, Order]], venue: Venue, now: datetime
    ) -> list[Position]:
        """The positions whose orders the operator has cancelled. May raise `FeedError`, and loses nothing.

        The markets of open orders are looked at too, since a pause may be over before the records show it.
        """
        state = self._state
        positions = {order.id: position for position, order in unfinished if order.pending}
        positions |= {ended.order: ended.position for ended in state.ended}
        shards = venue.trading_shards() if positions else ()
        contracts = venue.lookup({position.ticker for position in positions.values()}) if positions else {}
        for order, position in positions.items():
            watched = self._watch(order)
            contract = contracts.get(position.ticker)
            if contract and not contract.active:
                watched.interrupted = True
            elif position.shard not in shards:
                watched.interrupted |= not self._ended_before_pause(order, position.shard, now)
            elif contract and not watched.interrupted:
                watched.trading_at = now
        cancelled = [ended.position for ended in state.ended if not self._is_the_exchanges(ended)]
        open_orders = positions.keys() - {ended.order for ended in state.ended}
        if state.watched:
            self._state = _State({order: state.watched[order] for order in open_orders})
            self._ledger.keep(_STATE, self._state)
        return cancelled

    def _ended_before_pause(self, order: int, shard: int, now: datetime) -> bool:
        """A pause ends all the orders of its shard at once."""
        ends = {ended.order: ended.at for ended in self._state.ended if ended.position.shard == shard}
        if order not in ends:
            return False
        maintenance = _maintenance_began(now)
        before_maintenance = maintenance is not None and ends[order] < maintenance - CLOCKS_DIFFER
        return before_maintenance or ends[order] < max(ends.values()) - CLOCKS_DIFFER

    def _is_the_exchanges(self, ended: _Ended) -> bool:
        watched = self._state.watched[ended.order]
        maintenance = _maintenance_began(ended.at)
        if maintenance and ended.at - maintenance <= READ_LAG:
            return True
        # Records lag, so an order may be found to have ended while its market was still trading.
        ended_while_trading = watched.trading_at is not None and ended.at < watched.trading_at - CLOCKS_DIFFER
        return watched.interrupted and not ended_while_trading

    def _watch(self, order: int) -> _Watched:
        self._ledger.keep(_STATE, self._state)
        return self._state.watched.setdefault(order, _Watched())


def _never_rested(order: Order, report: OrderReport) -> bool:
    """Its reply was lost, and it was over as it arrived."""
    at_once = report.updated is not None and report.updated - report.created <= AT_ONCE
    return at_once and order.state is not OrderState.RESTING


def _has_expired(order: Order, report: OrderReport, statement: Statement, now: datetime) -> bool:
    """A record that was last changed by its creation or by a fill does not say when it ended."""
    traded = [report.created, *(fill.at for fill in statement.fills if fill.order_id == report.id)]
    ended = now if report.updated in (None, *traded) else report.updated
    return ended is not None and ended >= order.expires - CLOCKS_DIFFER


def _met_own_order(report: OrderReport, statement: Statement) -> bool:
    """Kalshi cancels one of two orders of an account that would trade with each other."""
    ended = report.updated or report.created
    return any(
        (other.ticker, other.side) == (report.ticker, report.side.other)
        and other.price + report.price >= ONE
        and other.created <= ended + AT_ONCE
        and (other.state is OrderState.RESTING or (other.updated or other.created) >= ended - AT_ONCE)
        for other in statement.orders
    )


def _maintenance_began(moment: datetime) -> datetime | None:
    """If that moment is in Kalshi's weekly pause."""
    local = moment.astimezone(EASTERN)
    if local.weekday() == _THURSDAY and _MAINTENANCE[0] <= local.time() < _MAINTENANCE[1]:
        return datetime.combine(local.date(), _MAINTENANCE[0], EASTERN)
    return None
