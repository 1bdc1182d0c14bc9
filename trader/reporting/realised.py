"""What a position has realised, and when. A part that is sold by hand counts from the day of its sale."""

from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from msgspec import Struct

from db.database import Database
from db.ledger import entries_about
from markets.money import CASH_STEP, Count, Dollars
from strategy.accounting.entries import Exit, WriteOff
from strategy.accounting.position import Position, PositionStatus


class ClosedBy(StrEnum):
    SETTLEMENT = "settlement"
    SALE = "sale"
    WRITE_OFF = "write-off"
    CORRECTION = "correction"


class Realised(Struct, frozen=True, gc=False):
    """Contracts that are no longer at stake."""

    count: Count
    stake: Dollars
    """What they cost, with `purchase_fees`."""
    purchase_fees: Dollars
    sale_fees: Dollars
    profit: Dollars

    @property
    def fees(self) -> Dollars:
        return self.purchase_fees + self.sale_fees

    def __sub__(self, other: "Realised") -> "Realised":
        return Realised(*(getattr(self, name) - getattr(other, name) for name in self.__struct_fields__))


class Disposal(Struct, frozen=True, gc=False):
    at: datetime
    closed_by: ClosedBy
    amounts: Realised


def has_realised(position: Position) -> bool:
    if position.status is PositionStatus.OPEN:
        return bool(position.bought and (position.exited or position.written_off))
    return position.status is PositionStatus.SETTLED


def realised(position: Position) -> Realised:
    fees = position.fees - position.exit_fees
    if not position.cost:
        return Realised(position.bought, position.outlay, fees, position.exit_fees, position.profit)
    stake = position.outlay - position.cost
    fees = _share(fees, position.exited, position)
    return Realised(position.exited, stake, fees, position.exit_fees, position.profit)


def disposals(database: Database, position: Position) -> list[Disposal]:
    """They add up to `realised` exactly: the last takes what rounding and corrections leave over."""
    found = _early_ends(database, position) if position.exited or position.written_off else []
    exits = sorted((each for each in found if isinstance(each, Exit)), key=lambda each: each.traded_at)
    sales = [Disposal(each.traded_at, ClosedBy.SALE, _sold(each, position)) for each in exits]
    rest = realised(position)
    if sales and rest.count <= sum(each.count for each in exits):
        at, closed_by = sales.pop().at, ClosedBy.SALE
    elif position.value is not None and position.settled_at:
        at, closed_by = position.settled_at, ClosedBy.SETTLEMENT
    elif write_offs := [each for each in found if isinstance(each, WriteOff)]:
        at, closed_by = write_offs[0].at, ClosedBy.WRITE_OFF
    else:
        at = position.settled_at or position.recounted_at or position.orders[-1].at
        closed_by = ClosedBy.CORRECTION
    for sale in sales:
        rest -= sale.amounts
    return [*sales, Disposal(at, closed_by, rest)]


def _sold(sale: Exit, position: Position) -> Realised:
    stake = _share(position.outlay, sale.count, position)
    fees = _share(position.fees - position.exit_fees, sale.count, position)
    return Realised(sale.count, stake, fees, sale.fee, sale.count * sale.price - sale.fee - stake)


def _share(amount: Decimal, count: Count, position: Position) -> Dollars:
    return (amount * count / position.bought).quantize(CASH_STEP)


def _early_ends(database: Database, position: Position) -> list[Exit | WriteOff]:
    found = entries_about(database, position.bet)
    return [each for each in found if isinstance(each, Exit | WriteOff) and each.position == position.id]
