"""Bring a portfolio up to date with its broker: orders and fills, each booked once."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from markets.broker import FillReport, OrderReport, Statement
from markets.orders import OrderState
from strategy import entries
from strategy.position import Order, Position
from trader.corrections import withdraw_recounts
from trader.desk import Desk
from wire.errors import Malformed

READ_LAG = timedelta(minutes=5)
"""How far past an event the exchange's records must be before their silence about it means anything."""
UNADMITTED_LAG = timedelta(days=1)
"""How far the exchange's records may be behind the time that it gives for them."""
LOOK_BACK = timedelta(days=4)

_DEAD = (OrderState.CANCELLED, OrderState.EXPIRED)


@dataclass(frozen=True)
class Reading:
    """A statement from `since`, and the part of it that the ledger has no order for."""

    statement: Statement
    since: datetime
    other_orders: list[OrderReport] = field(default_factory=list)
    other_fills: list[FillReport] = field(default_factory=list)
    raised: list[OrderReport] = field(default_factory=list)
    """Ours, but for more than we sent: in size, in price, or as a second order under the same id."""
    unwanted: list[OrderReport] = field(default_factory=list)
    """Listed as resting, though raised or dead by our records."""


def reconcile(desk: Desk, since: datetime | None = None) -> Reading:
    """Raises `FeedError` if the account cannot be read whole, and then books nothing from it."""
    for position, order in desk.exposure.unfinished:
        if order.state is OrderState.INTENDED:
            desk.move(position, order, OrderState.UNKNOWN, reason="interrupted")
    starts = [order.at - READ_LAG for _, order in desk.exposure.unfinished]
    since = min(desk.clock.now() - LOOK_BACK, *starts, since or desk.clock.now())
    statement = desk.broker.statement(since)
    reading = Reading(statement, since)
    for position in desk.portfolio.positions.values() if statement.unreadable else ():
        if position.ticker in statement.unreadable:
            raise Malformed(f"{statement.unreadable[position.ticker]}, in {position.ticker}")
    if not (statement.orders or statement.fills or starts):
        return reading

    filed = desk.journal.find(
        [f"client:{report.client_id}" for report in statement.orders]
        + [f"order:{report.id}" for report in statement.orders]
        + [key for fill in statement.fills for key in (f"order:{fill.order_id}", f"fill:{fill.id}")]
    )
    homes = {
        order.id: position.id for position in desk.portfolio.positions.values() for order in position.orders
    }

    def ours(order_id: int) -> tuple[Position, Order]:
        position = desk.portfolio.positions[homes[order_id]]
        return position, position.order(order_id)

    listed: dict[int, list[OrderReport]] = {}
    for report in statement.orders:
        order_id = filed.get(f"order:{report.id}") or filed.get(f"client:{report.client_id}")
        if order_id is None:
            reading.other_orders.append(report)
        elif order_id in homes:
            if f"order:{report.id}" not in filed:
                filed[f"order:{report.id}"] = order_id
                desk.journal.file(f"order:{report.id}", order_id)
            listed.setdefault(order_id, []).append(report)
    for order_id, reports in listed.items():
        _adopt(desk, *ours(order_id), reports, reading)

    for fill in sorted({fill.id: fill for fill in statement.fills}.values(), key=lambda fill: fill.at):
        if f"fill:{fill.id}" in filed:
            continue
        if (order_id := filed.get(f"order:{fill.order_id}")) in homes and order_id:
            position, order = ours(order_id)
            withdraw_recounts(desk, fill.ticker, fill.at)
            with desk.unless_invalid(position):
                _book_fill(desk, position, order, fill)
        else:
            reading.other_fills.append(fill)

    for position, order in desk.exposure.unfinished:
        if order.id not in listed and order.pending:
            _judge_silence(desk, position, order, min(statement.as_of, desk.clock.now()))
    return reading


def find_resting(desk: Desk) -> None:
    """When the account cannot be read whole, an order in doubt may still be found, and so be cancelled."""
    doubts = {
        order.id: (p, order) for p, order in desk.exposure.unfinished if order.state is OrderState.UNKNOWN
    }
    reports = {f"client:{report.client_id}": report for report in desk.broker.resting()} if doubts else {}
    for key, order_id in desk.journal.find(reports).items():
        if order_id in doubts:
            desk.journal.file(f"order:{reports[key].id}", order_id)
            desk.adopt(*doubts[order_id], reports[key])


def _adopt(
    desk: Desk, position: Position, order: Order, reports: list[OrderReport], reading: Reading
) -> None:
    """There is one report, unless the create was delivered twice."""
    desk.adopt(position, order, reports[0])
    for report in reports:
        raised = (
            len(reports) > 1 or report.filled + report.remaining > order.count or report.price > order.price
        )
        if raised:
            reading.raised.append(report)
        if report.state is OrderState.RESTING and (raised or order.state in _DEAD):
            reading.unwanted.append(report)


def _book_fill(desk: Desk, position: Position, order: Order, fill: FillReport) -> None:
    if order.booked + fill.count > order.standing:
        desk.move(position, order, order.state, filled=order.booked + fill.count)
    entry = desk.book(
        entries.Fill,
        position,
        order=order.id,
        price=fill.price,
        count=fill.count,
        fee=fill.fee,
        taker=fill.taker,
        traded_at=fill.at if fill.at > order.at - READ_LAG else desk.clock.now(),
        overcharged=order.is_overcharged(fill.price, fill.count, fill.fee),
    )
    desk.journal.file(f"fill:{fill.id}", entry.seq)


def _judge_silence(desk: Desk, position: Position, order: Order, as_of: datetime) -> None:
    """What it means that complete listings lack one of our orders."""
    if order.state is OrderState.UNKNOWN:
        if as_of >= order.at + READ_LAG:
            desk.move(position, order, OrderState.ABSENT, dead=order.count)
    elif as_of >= order.expires + UNADMITTED_LAG:
        desk.move(position, order, OrderState.EXPIRED, filled=order.filled, dead=order.count - order.filled)
