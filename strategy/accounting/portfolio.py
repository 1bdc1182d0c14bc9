"""The one accounting: `apply(portfolio, entry)`, for the database, replay and `verify` alike."""

from datetime import date, timedelta
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from markets.fees import unit_cost
from markets.money import CASH_STEP, ONE, ZERO, Dollars
from markets.orders import OrderState, Placement, advance
from strategy.accounting import entries
from strategy.accounting.entries import Mode
from strategy.accounting.position import NOTHING, Discrepancy, Order, Position, PositionStatus
from wire.clock import eastern_day

REMEMBERED = timedelta(days=3)
"""A finished position stays this long after its game, for the caps and for records that arrive late."""


class Portfolio(Struct, frozen=True, kw_only=True):
    mode: Mode
    name: str
    allotted: Dollars = ZERO
    """Deposits less withdrawals."""
    cash: Dollars = ZERO
    profit: Dollars = ZERO
    peak: Dollars = ZERO
    carried: Decimal = ZERO
    """The drawdown, while a withdrawal has left no equity to measure it on. Any loss then is a total one."""
    day: date = date.min
    day_allotted: Dollars = ZERO
    day_profit: Dollars = ZERO
    """Both as `day` began."""
    positions: dict[int, Position] = {}

    @property
    def key(self) -> str:
        return self.mode.key(self.name)

    @property
    def equity(self) -> Dollars:
        """Cash, and positions at cost."""
        return self.allotted + self.profit

    @property
    def drawdown(self) -> Decimal:
        return ONE - self.equity / self.peak if self.peak > ZERO else self.carried

    @property
    def open(self) -> list[Position]:
        return [position for position in self.positions.values() if position.status is PositionStatus.OPEN]

    def bankroll(self, day: date) -> Dollars:
        """Equity as the US Eastern day began. A withdrawal lowers it at once; a deposit waits a day."""
        if self.is_new(day):
            allotted, profit = self.allotted, self.profit
        else:
            allotted, profit = min(self.allotted, self.day_allotted), self.day_profit
        return max(ZERO, allotted + profit) if allotted > ZERO else ZERO

    def is_new(self, day: date) -> bool:
        """A clock may step back over midnight. One that goes back further has been put right."""
        return (day - self.day).days not in (-1, 0)


def apply(portfolio: Portfolio, entry: entries.Deposit | entries.Resume | entries.PositionEntry) -> Portfolio:
    """The portfolio after an entry. Raises `KeyError` if it names a position or order that is not there."""
    day = eastern_day(entry.at)
    if portfolio.is_new(day):
        portfolio = replace(portfolio, day=day, day_allotted=portfolio.allotted, day_profit=portfolio.profit)
    if isinstance(entry, entries.Deposit):
        return _deposit(portfolio, entry)
    if isinstance(entry, entries.Resume):
        return replace(portfolio, peak=portfolio.equity, carried=ZERO)
    if isinstance(entry, entries.Intent):
        portfolio = _with_position_of(portfolio, entry)
    before = portfolio.positions[entry.position]
    after = advanced(before, entry)
    gain = after.profit - before.profit
    profit = portfolio.profit + gain
    counts_today = _moves_bankroll(entry, gain, portfolio.day)
    return replace(
        portfolio,
        cash=portfolio.cash + after.flow - before.flow,
        profit=profit,
        day_profit=portfolio.day_profit + gain if counts_today else portfolio.day_profit,
        peak=max(portfolio.peak, portfolio.allotted + profit),
        carried=ONE if gain < ZERO and not portfolio.peak else portfolio.carried,
        positions=portfolio.positions | {after.id: after},
    )


def advanced(position: Position, entry: entries.PositionEntry) -> Position:
    """The position after an entry."""
    return _totalled(_changed(position, entry))


def _moves_bankroll(entry: entries.PositionEntry, gain: Dollars, today: date) -> bool:
    """Profit waits a day, unless it is an earlier day's that is booked late, or a loss that was missed."""
    if isinstance(entry, entries.Settlement):
        return eastern_day(entry.settled_at) < today
    return isinstance(entry, (entries.Correction, entries.WriteOff)) and gain < ZERO


def _deposit(portfolio: Portfolio, entry: entries.Deposit) -> Portfolio:
    """The peak is scaled with equity, so that the drawdown does not move."""
    equity, drawdown = portfolio.equity + entry.amount, portfolio.drawdown
    allotted = portfolio.allotted + entry.amount
    if entry.deferred:
        day_allotted = min(portfolio.day_allotted, portfolio.allotted)
    else:
        day_allotted = portfolio.day_allotted or allotted
    return replace(
        portfolio,
        name=entry.portfolio,
        allotted=allotted,
        cash=portfolio.cash + entry.amount,
        peak=(equity / (ONE - drawdown)).quantize(CASH_STEP) if equity > ZERO and drawdown < ONE else ZERO,
        carried=drawdown,
        day_allotted=day_allotted,
    )


def _with_position_of(portfolio: Portfolio, intent: entries.Intent) -> Portfolio:
    """Add the intent's position if it is new, and drop long-finished ones."""
    if intent.position != intent.seq:
        return portfolio
    oldest = portfolio.day - REMEMBERED
    positions = {
        key: position
        for key, position in portfolio.positions.items()
        if position.day >= oldest
        or position.status is PositionStatus.OPEN
        or eastern_day(position.orders[-1].at) >= oldest
        or (position.review_until and intent.at <= position.review_until)
    }
    positions[intent.seq] = Position(
        id=intent.seq,
        bet=intent.bet,
        family=intent.family,
        game=intent.game,
        title=intent.title,
        day=intent.day,
        ticker=intent.ticker,
        shard=intent.shard,
        side=intent.side,
        outcome=intent.outcome,
    )
    return replace(portfolio, name=intent.portfolio, positions=positions)


def _changed(position: Position, entry: entries.PositionEntry) -> Position:
    match entry:
        case entries.Intent():
            return replace(position, orders=(*position.orders, _intended(entry)))
        case entries.OrderEntry():
            return _with_order(position, reported(position.order(entry.order), entry))
        case entries.Fill():
            return _with_order(position, _filled(position.order(entry.order), entry))
        case entries.Exit():
            return replace(
                position,
                exited=position.exited + entry.count,
                proceeds=position.proceeds + entry.count * entry.price - entry.fee,
                exit_fees=position.exit_fees + entry.fee,
                settled_at=position.settled_at
                or (entry.traded_at if entry.count >= position.count else None),
            )
        case entries.Close():
            return replace(position, close=entry.price)
        case entries.Settlement():
            return replace(
                position, value=entry.value, settled_at=entry.settled_at, review_until=entry.review_until
            )
        case entries.WriteOff():
            return replace(position, written_off=True)
        case entries.Correction():
            return _corrected(position, entry)
    raise TypeError(entry)


def _corrected(position: Position, entry: entries.Correction) -> Position:
    change = entry.change
    so_far = position.corrections.get(entry.reason, NOTHING)
    emptied = change.sold > ZERO and change.sold >= position.count
    return replace(
        position,
        exited=position.exited + change.sold,
        proceeds=position.proceeds + change.proceeds,
        value=position.value if entry.value is None else entry.value,
        settled_at=position.settled_at or (entry.at if emptied else None),
        review_until=entry.at + entries.REVIEW,
        corrections=position.corrections | {entry.reason: so_far + change},
        recounted_at=entry.at if entry.reason is Discrepancy.COUNT else position.recounted_at,
    )


def _intended(intent: entries.Intent) -> Order:
    order = Order(
        id=intent.seq,
        at=intent.at,
        protocol=intent.protocol,
        scheduled=intent.scheduled,
        expires=intent.expires,
        price=intent.price,
        count=intent.count,
        cost=intent.price + intent.fee,
        multiplier=intent.multiplier,
        probability=intent.probability,
        placement=intent.placement,
    )
    if intent.placement is not Placement.POST:
        return order
    return replace(
        order,
        cost=unit_cost(intent.price, intent.multiplier),
        fee_share=intent.fee_share,
        mid=(intent.bid + intent.asks[0][0]) / 2,
        starters=intent.starters,
    )


def reported(order: Order, entry: entries.OrderEntry) -> Order:
    """The order after an update. A stale one changes nothing."""
    state = advance(order.state, entry.state)
    moved = state is not order.state
    return replace(
        order,
        state=state,
        refused=order.refused or entry.refused,
        filled=max(order.filled, entry.filled),
        dead=entry.dead if moved else max(order.dead, entry.dead),
    )


def _filled(order: Order, fill: entries.Fill) -> Order:
    booked = order.booked + fill.count
    return replace(
        order,
        state=advance(order.state, OrderState.FILLED) if booked >= order.count else order.state,
        booked=booked,
        filled=max(order.filled, booked),
        paid=order.paid + fill.count * fill.price + fill.fee,
        fees=order.fees + fill.fee,
    )


def _with_order(position: Position, order: Order) -> Position:
    return replace(position, orders=tuple(order if old.id == order.id else old for old in position.orders))


def _totalled(position: Position) -> Position:
    bought = outlay = pending = ZERO
    for order in position.orders:
        bought, outlay, pending = bought + order.filled, outlay + order.outlay, pending + order.pending
    for change in position.corrections.values():
        bought += change.bought
        outlay += change.cost + change.fee
    if position.value is None and (pending or bought > position.exited):
        status = PositionStatus.OPEN
    else:
        status = PositionStatus.SETTLED if bought else PositionStatus.UNFILLED
    return replace(position, bought=bought, outlay=outlay, status=status)
