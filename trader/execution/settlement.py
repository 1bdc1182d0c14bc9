"""Settle positions at their markets' values."""

from collections.abc import Mapping
from datetime import timedelta

from msgspec.structs import replace

from markets.broker import Payout
from markets.contract import Contract
from strategy.accounting import entries
from strategy.accounting.entries import REVIEW, Mode
from strategy.accounting.position import Position
from trader.execution.executor import Executor

FILLS_OVERDUE = timedelta(days=1)


def settle(
    executor: Executor, contracts: Mapping[str, Contract], paid: Mapping[str, Payout] | None = None
) -> None:
    """Pay out each open position whose market is finalized, once all its orders are accounted for.

    `paid` gives the value of a market whose own record lacks one.
    """
    now = executor.clock.now()
    due = [
        (position, _valued(contracts[position.ticker], paid or {}))
        for position in executor.portfolio.open
        if position.ticker in contracts
    ]
    # In the order that they happened, or wins booked first would make a peak that never was.
    for position, contract in sorted(due, key=lambda pair: pair[1].settled_at or now):
        if contract.settlement is None:
            if contract.finalized:
                _write_off(executor, position)
            continue
        if any(
            order.pending or (order.filled > order.booked and now < order.expires + FILLS_OVERDUE)
            for order in position.orders
        ):
            continue
        value = position.side.price(contract.settlement)
        with executor.unless_invalid(position):
            executor.book(
                entries.Settlement,
                position,
                value=value,
                count=position.count,
                profit=replace(position, value=value).profit,
                settled_at=contract.settled_at or now,
                review_until=None if executor.writer.mode is Mode.REPLAY else now + REVIEW,
            )


def _valued(contract: Contract, paid: Mapping[str, Payout]) -> Contract:
    if contract.finalized and contract.settlement is None and contract.ticker in paid:
        return replace(contract, settlement=paid[contract.ticker].value)
    return contract


def _write_off(executor: Executor, position: Position) -> None:
    if position.count and not position.written_off:
        executor.book(entries.WriteOff, position)
    executor.warnings.append(
        f"{position.ticker} is finalized, but its value cannot be read, so it stays open and its stake "
        "counts as lost."
    )
