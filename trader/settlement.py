"""Settle positions at their markets' values."""

from collections.abc import Mapping
from datetime import timedelta

from msgspec.structs import replace

from markets.broker import Payout
from markets.contract import Contract
from strategy import entries
from strategy.entries import REVIEW, Mode
from strategy.position import Position
from trader.desk import Desk

FILLS_OVERDUE = timedelta(days=1)


def settle(desk: Desk, contracts: Mapping[str, Contract], paid: Mapping[str, Payout] | None = None) -> None:
    """Pay out each open position whose market is finalized, once all its orders are accounted for.

    `paid` gives the value of a market whose own record lacks one.
    """
    now = desk.clock.now()
    due = [
        (position, _valued(contracts[position.ticker], paid or {}))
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


def _valued(contract: Contract, paid: Mapping[str, Payout]) -> Contract:
    if contract.finalized and contract.settlement is None and contract.ticker in paid:
        return replace(contract, settlement=paid[contract.ticker].value)
    return contract


def _write_off(desk: Desk, position: Position) -> None:
    if position.count and not position.written_off:
        desk.book(entries.WriteOff, position)
    desk.warnings.append(
        f"{position.ticker} is finalized, but its value cannot be read, so it stays open and its stake "
        "counts as lost."
    )
