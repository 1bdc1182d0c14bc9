"""Settle positions at their markets' values, and follow a value that the exchange later changes."""

from collections.abc import Mapping
from datetime import timedelta

from msgspec.structs import replace

from markets.contract import Contract
from markets.money import Price
from strategy import entries
from strategy.entries import REVIEW, Mode
from strategy.portfolio import advanced
from strategy.position import NOTHING, Discrepancy, Position, Totals
from trader.desk import Desk

FILLS_OVERDUE = timedelta(days=1)


def settle(desk: Desk, contracts: Mapping[str, Contract]) -> None:
    """Pay out each open position whose market is finalized, once all its orders are accounted for."""
    now = desk.clock.now()
    due = [
        (position, contracts[position.ticker])
        for position in desk.portfolio.open
        if position.ticker in contracts
    ]
    # In the order that they happened, or wins booked first would make a peak that never was.
    for position, contract in sorted(due, key=lambda pair: pair[1].settled_at or now):
        if contract.settlement is None:
            if contract.finalized:
                _write_off(desk, position)
            continue
        if any(
            order.pending or (order.filled > order.booked and now < order.expires + FILLS_OVERDUE)
            for order in position.orders
        ):
            continue
        value = position.side.price(contract.settlement)
        with desk.unless_invalid(position):
            desk.book(
                entries.Settlement,
                position,
                value=value,
                count=position.count,
                profit=replace(position, value=value).profit,
                settled_at=contract.settled_at or now,
                review_until=None if desk.scribe.mode is Mode.REPLAY else now + REVIEW,
            )


def correct(
    desk: Desk, position: Position, reason: Discrepancy, change: Totals = NOTHING, value: Price | None = None
) -> None:
    """Enter a correction, if it changes anything."""
    position = desk.portfolio.positions[position.id]
    if change == NOTHING and value in (None, position.value):
        return
    fields = {"reason": reason, "change": change, "value": value}
    draft = desk.draft(entries.Correction, position, fields | {"profit": position.profit})
    desk.book(entries.Correction, position, **fields, profit=advanced(position, draft).profit)


def _write_off(desk: Desk, position: Position) -> None:
    if position.count and not position.written_off:
        desk.book(entries.WriteOff, position)
    desk.warnings.append(
        f"{position.ticker} is finalized, but its value cannot be read, so it stays open and its stake "
        "counts as lost."
    )
