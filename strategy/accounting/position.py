"""A position: one side of one contract, from its first intent to its settlement."""

from datetime import date, datetime
from decimal import ROUND_FLOOR, Decimal
from enum import StrEnum

from msgspec import Struct

from markets.contract import Side
from markets.fees import FeeTerms, charge, unit_cost
from markets.money import CASH_STEP, ONE, ZERO, Count, Dollars, Price, Probability
from markets.orders import OrderState, Placement


class Order(Struct, frozen=True, kw_only=True, gc=False):
    id: int
    """The `seq` of its intent."""
    at: datetime
    protocol: str
    scheduled: datetime
    """The league's start time when it was placed."""
    expires: datetime
    price: Price
    count: Count
    cost: Price
    """The most that one contract should cost: the limit price and the taker's fee."""
    multiplier: Decimal
    probability: Probability
    state: OrderState = OrderState.INTENDED
    refused: bool = False
    filled: Count = ZERO
    """By the exchange's word or by fills, whichever is more."""
    booked: Count = ZERO
    """By fills alone."""
    dead: Count = ZERO
    paid: Dollars = ZERO
    """For the booked fills, with their fees."""
    fees: Dollars = ZERO
    placement: Placement = Placement.TAKE
    fee_share: Decimal = ONE
    mid: Price = ZERO
    starters: tuple[int | None, ...] = ()
    """These two are kept only for a post-only bid, as they were when it was placed."""

    @property
    def expected_cost(self) -> Price:
        """Of one contract at the limit price, with the fee that the order was judged on."""
        return unit_cost(self.price, self.multiplier * self.fee_share)

    @property
    def pending(self) -> Count:
        """What may still fill, or may have filled unseen."""
        return max(ZERO, self.count - self.dead - self.filled)

    @property
    def standing(self) -> Count:
        """What counts toward the target: all of it, less what is confirmed dead."""
        return max(self.count - self.dead, self.filled)

    @property
    def outlay(self) -> Dollars:
        """Contracts whose fills have not been read yet count at their greatest cost."""
        return self.paid + (self.filled - self.booked) * self.cost

    @property
    def commitment(self) -> Dollars:
        """What counts toward the caps."""
        return max(self.standing * self.cost, self.outlay + self.pending * self.cost)

    def fee_on(self, price: Price, count: Count) -> Dollars:
        """For buying that many, on the terms that the order was decided on."""
        return charge(price, count, FeeTerms("quadratic", self.multiplier * self.fee_share))[0]

    def is_overcharged(self, price: Price, count: Count, fee: Dollars) -> bool:
        return fee > self.fee_on(price, count) + CASH_STEP


class PositionStatus(StrEnum):
    OPEN = "open"
    """Contracts are held, or an order may still fill."""
    SETTLED = "settled"
    """Paid out, or wholly sold by the operator."""
    UNFILLED = "unfilled"


def is_void(value: Price | None) -> bool:
    """Kalshi refunds nothing. A market that cannot be decided is paid at a price between 0 and 1."""
    return value not in (None, 0, 1)


class Discrepancy(StrEnum):
    """What a correction puts right."""

    RESULT = "result"
    PAYOUT = "payout"
    FILL = "fill"
    SALE = "sale"
    FEE = "fee"
    COUNT = "count"

    @property
    def words(self) -> str:
        return {
            Discrepancy.RESULT: "Kalshi changed the market's result",
            Discrepancy.PAYOUT: "Kalshi's record of the payout differed from the ledger's",
            Discrepancy.FILL: "Kalshi changed the price or the fee of a purchase",
            Discrepancy.SALE: "Kalshi changed the price or the fee of a sale",
            Discrepancy.FEE: "Kalshi's total of the fees differed from the ledger's",
            Discrepancy.COUNT: "Kalshi's record of the position differed from the ledger's",
        }[self]


class Totals(Struct, frozen=True, kw_only=True, gc=False):
    """Trades added up, or a change in them. `cost` and `proceeds` are before fees."""

    bought: Count = ZERO
    cost: Dollars = ZERO
    sold: Count = ZERO
    proceeds: Dollars = ZERO
    fee: Dollars = ZERO

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(**{name: getattr(self, name) + getattr(other, name) for name in self.__struct_fields__})

    def __sub__(self, other: "Totals") -> "Totals":
        return Totals(**{name: getattr(self, name) - getattr(other, name) for name in self.__struct_fields__})


NOTHING = Totals()


class Position(Struct, frozen=True, kw_only=True):
    id: int
    bet: str
    family: str
    game: str
    title: str
    day: date
    ticker: str
    shard: int
    side: Side
    outcome: str
    orders: tuple[Order, ...] = ()
    status: PositionStatus = PositionStatus.OPEN
    bought: Count = ZERO
    outlay: Dollars = ZERO
    """Paid for all that was bought, with fees."""
    exited: Count = ZERO
    proceeds: Dollars = ZERO
    """From the operator's exits, after their fees."""
    exit_fees: Dollars = ZERO
    close: Price | None = None
    value: Price | None = None
    settled_at: datetime | None = None
    review_until: datetime | None = None
    written_off: bool = False
    corrections: dict[Discrepancy, Totals] = {}
    """What each sort has changed in all. The totals above include them."""
    recounted_at: datetime | None = None

    @property
    def count(self) -> Count:
        """Held now, or at settlement."""
        return self.bought - self.exited

    @property
    def cost(self) -> Dollars:
        """What is still at stake, with fees."""
        if self.value is not None or self.written_off:
            return ZERO
        if not self.exited:
            return self.outlay
        return (self.outlay * self.count / self.bought).quantize(CASH_STEP)

    @property
    def payout(self) -> Dollars:
        """Kalshi keeps any remainder below its cash grid."""
        return (self.count * self.value).quantize(CASH_STEP, ROUND_FLOOR) if self.value else ZERO

    @property
    def flow(self) -> Dollars:
        """Cash in, less cash out."""
        return self.payout + self.proceeds - self.outlay

    @property
    def profit(self) -> Dollars:
        """Realised, after fees."""
        return self.flow + self.cost

    @property
    def fees(self) -> Dollars:
        corrected = sum(change.fee for change in self.corrections.values())
        return sum((order.fees for order in self.orders), self.exit_fees + corrected)

    def order(self, order_id: int) -> Order:
        return {order.id: order for order in self.orders}[order_id]
