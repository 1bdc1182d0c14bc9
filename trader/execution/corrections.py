"""Correcting entries, for where the exchange's records of a position differ from the ledger's."""

from collections.abc import Sequence
from datetime import datetime

from markets.broker import Outlay
from markets.money import CASH_STEP, ZERO, Count, Price
from strategy.accounting import entries
from strategy.accounting.portfolio import advanced
from strategy.accounting.position import NOTHING, Discrepancy, Position, Totals
from trader.execution.executor import Executor


def correct(
    executor: Executor, position: Position, reason: Discrepancy, change: Totals, value: Price | None = None
) -> None:
    """Enter a correction, if it changes anything."""
    if change == NOTHING and value is None:
        return
    position = executor.portfolio.positions[position.id]
    fields = {"reason": reason, "change": change, "value": value}
    draft = executor.draft(entries.Correction, position, fields | {"profit": position.profit})
    with executor.unless_invalid(position):
        executor.book(entries.Correction, position, **fields, profit=advanced(position, draft).profit)


def corrected(position: Position, *reasons: Discrepancy) -> Totals:
    """What corrections of these sorts have changed so far."""
    return sum((position.corrections.get(reason, NOTHING) for reason in reasons), NOTHING)


def recount(executor: Executor, positions: Sequence[Position], more: Count, outlay: Outlay | None) -> None:
    """Enter contracts that no trade explains, on one side of one market. `more` is negative for fewer.

    `outlay` is the exchange's own total for these positions. Without it, more contracts cost the most
    that we bid, and missing ones bring in nothing.
    """
    last = positions[-1]
    cost = max(ZERO, more) * max(order.cost for order in last.orders)
    fee = ZERO
    if outlay:
        our_fees = sum(position.fees for position in positions)
        our_cost = sum(position.outlay - position.proceeds for position in positions) - our_fees
        cost = (outlay.cost - our_cost).quantize(CASH_STEP)
        fee = max(ZERO, outlay.fees - our_fees).quantize(CASH_STEP)
    if more >= ZERO:
        cost = max(cost, -last.outlay)
        correct(executor, last, Discrepancy.COUNT, Totals(bought=more, cost=cost, fee=fee))
        return
    missing = -more
    each = min(missing, max(ZERO, -cost)) / missing
    for position in reversed(positions):
        if sold := min(missing, position.count):
            proceeds = (each * sold).quantize(CASH_STEP)
            correct(executor, position, Discrepancy.COUNT, Totals(sold=sold, proceeds=proceeds, fee=fee))
            missing -= sold
            fee = ZERO


def withdraw_recounts(executor: Executor, ticker: str, traded_at: datetime) -> None:
    """A trade that is listed late may be what a recount stood in for, and must not count twice."""
    for position in executor.positions_in(ticker):
        if position.recounted_at and traded_at < position.recounted_at:
            withdraw_recount(executor, position)


def withdraw_recount(executor: Executor, position: Position) -> Count:
    """Returns the contracts that the recount had added, or taken away if negative."""
    change = corrected(position, Discrepancy.COUNT)
    added = change.bought - change.sold
    if added > position.count:  # They have been sold since.
        return ZERO
    correct(executor, position, Discrepancy.COUNT, NOTHING - change)
    return added
