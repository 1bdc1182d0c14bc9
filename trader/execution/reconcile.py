"""Bring a portfolio up to date with its broker: orders and fills, each booked once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from markets.broker import FillReport, Holding, OrderReport, Statement
from markets.orders import OrderState
from strategy.accounting import entries
from strategy.accounting.position import Order, Position
from trader.execution.corrections import withdraw_recounts
from trader.execution.executor import Executor
from trader.risk.read_lag import LOOK_BACK, READ_LAG, UNADMITTED_LAG
from wire.errors import Malformed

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

    @property
    def holdings(self) -> Mapping[str, Holding]:
        return self.statement.holdings or {}


def reconcile(executor: Executor, since: datetime | None = None) -> Reading:
    """Raises `FeedError` if the account cannot be read whole, and then books nothing from it."""
    for position, order in executor.exposure.unfinished:
        if order.state is OrderState.INTENDED:
            executor.move(position, order, OrderState.UNKNOWN, reason="interrupted")
    starts = [order.at - READ_LAG for _, order in executor.exposure.unfinished]
    since = min(executor.clock.now() - LOOK_BACK, *starts, since or executor.clock.now())
    statement = executor.broker.statement(since)
    reading = Reading(statement, since)
    for position in executor.portfolio.positions.values() if statement.unreadable else ():
        if position.ticker in statement.unreadable:
            raise Malformed(f"{statement.unreadable[position.ticker]}, in {position.ticker}")
    if not (statement.orders or statement.fills or starts):
        return reading

    filed = executor.journal.find(
        [f"client:{report.client_id}" for report in statement.orders]
        + [f"order:{report.id}" for report in statement.orders]
        + [key for fill in statement.fills for key in (f"order:{fill.order_id}", f"fill:{fill.id}")]
    )
    homes = {
        order.id: position.id
        for position in executor.portfolio.positions.values()
        for order in position.orders
    }

    def ours(order_id: int) -> tuple[Position, Order]:
        position = executor.portfolio.positions[homes[order_id]]
        return position, position.order(order_id)

    listed: dict[int, list[OrderReport]] = {}
    for report in statement.orders:
        order_id = filed.get(f"order:{report.id}") or filed.get(f"client:{report.client_id}")
        if order_id is None:
            reading.other_orders.append(report)
        elif order_id in homes:
            if f"order:{report.id}" not in filed:
                filed[f"order:{report.id}"] = order_id
                executor.journal.file(f"order:{report.id}", order_id)
            listed.setdefault(order_id, []).append(report)
    for order_id, reports in listed.items():
        _adopt(executor, *ours(order_id), reports, reading)

    for fill in sorted({fill.id: fill for fill in statement.fills}.values(), key=lambda fill: fill.at):
        if f"fill:{fill.id}" in filed:
            continue
        if (order_id := filed.get(f"order:{fill.order_id}")) in homes and order_id:
            position, order = ours(order_id)
            withdraw_recounts(executor, fill.ticker, fill.at)
            with executor.unless_invalid(position):
                _book_fill(executor, position, order, fill)
        else:
            reading.other_fills.append(fill)

    for position, order in executor.exposure.unfinished:
        if order.id not in listed and order.pending:
            _judge_silence(executor, position, order, min(statement.as_of, executor.clock.now()))
    return reading


def find_resting(executor: Executor) -> None:
    """When the account cannot be read whole, an order in doubt may still be found, and so be cancelled."""
    doubts = {
        order.id: (p, order) for p, order in executor.exposure.unfinished if order.state is OrderState.UNKNOWN
    }
    reports = {f"client:{report.client_id}": report for report in executor.broker.resting()} if doubts else {}
    for key, order_id in executor.journal.find(reports).items():
        if order_id in doubts:
            executor.journal.file(f"order:{reports[key].id}", order_id)
            executor.adopt(*doubts[order_id], reports[key])


def _adopt(
    executor: Executor, position: Position, order: Order, reports: list[OrderReport], reading: Reading
) -> None:
    """There is one report, unless the create was delivered twice."""
    if executor.watch:
        executor.watch.note(position, order, reports[0], reading.statement, executor.clock.now())
    executor.adopt(position, order, reports[0])
    for report in reports:
        raised = (
            len(reports) > 1 or report.filled + report.remaining > order.count or report.price > order.price
        )
        if raised:
            reading.raised.append(report)
        if report.state is OrderState.RESTING and (raised or order.state in _DEAD):
            reading.unwanted.append(report)


def _book_fill(executor: Executor, position: Position, order: Order, fill: FillReport) -> None:
    if order.booked + fill.count > order.standing:
        executor.move(position, order, order.state, filled=order.booked + fill.count)
    entry = executor.book(
        entries.Fill,
        position,
        order=order.id,
        price=fill.price,
        count=fill.count,
        fee=fill.fee,
        taker=fill.taker,
        traded_at=fill.at if fill.at > order.at - READ_LAG else executor.clock.now(),
        overcharged=order.is_overcharged(fill.price, fill.count, fill.fee),
    )
    executor.journal.file(f"fill:{fill.id}", entry.seq)


def _judge_silence(executor: Executor, position: Position, order: Order, as_of: datetime) -> None:
    """What it means that complete listings lack one of our orders."""
    if order.state is OrderState.UNKNOWN:
        if as_of >= order.at + READ_LAG:
            executor.move(position, order, OrderState.ABSENT, dead=order.count)
    elif as_of >= order.expires + UNADMITTED_LAG:
        executor.move(
            position, order, OrderState.EXPIRED, filled=order.filled, dead=order.count - order.filled
        )
