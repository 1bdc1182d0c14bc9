"""What Stakebook has at stake in an exchange account, by ticker: the more of the exchange's word and ours."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime

from msgspec import Struct
from msgspec.structs import replace

from markets.broker import Holding, OrderReport
from markets.contract import Side
from markets.fees import unit_cost
from markets.money import ONE, ZERO, Count, Dollars
from markets.orders import OrderState
from strategy.accounting.portfolio import Portfolio
from strategy.accounting.position import Order, Position, PositionStatus
from strategy.rule.limits import UNRESOLVED, at_stake
from trader.risk.read_lag import LONG_LAG, UNADMITTED_LAG
from wire.clock import eastern_day


class Stake(Struct, frozen=True, kw_only=True):
    """Contracts that were bought, or may yet prove to have been."""

    ticker: str
    side: Side
    count: Count
    cost: Dollars
    """The most that they can cost, with fees."""
    placed: date
    """The US Eastern day."""
    open: bool = True
    """It can still be lost."""
    unresolved: bool = False
    """Its order was sent, and the exchange has neither refused nor shown it."""


def paid(order: OrderReport) -> Dollars:
    """At its limit price, with the standard taker's fee or the fee that was charged, whichever is more."""
    return max(order.filled * unit_cost(order.price, ONE), order.filled * order.price + order.fees)


def reported_stake(report: OrderReport, now: datetime, *, is_open: bool) -> Stake:
    """An order as the exchange shows it. One that it dates in the future was placed by today."""
    return Stake(
        ticker=report.ticker,
        side=report.side,
        count=report.filled + report.remaining,
        cost=paid(report) + report.remaining * unit_cost(report.price, ONE),
        placed=eastern_day(min(report.created, now)),
        open=is_open,
    )


def intended_stake(position: Position, order: Order) -> Stake:
    """An order as the ledger has it."""
    return Stake(
        ticker=position.ticker,
        side=position.side,
        count=order.standing,
        cost=at_stake(order),
        placed=eastern_day(order.at),
        open=position.status is PositionStatus.OPEN,
        unresolved=order.state in UNRESOLVED,
    )


def own_stakes(
    portfolio: Portfolio,
    reports: Mapping[int, Sequence[OrderReport]],
    holdings: Mapping[str, Holding],
    now: datetime,
) -> dict[int, Stake]:
    """By our order's id. `reports` has what the exchange lists under each id."""
    stakes = {}
    for position in portfolio.positions.values():
        is_held = _held(holdings, position.ticker, position.side) > ZERO
        for order in position.orders:
            ours = intended_stake(position, order)
            theirs = [reported_stake(r, now, is_open=bool(r.remaining)) for r in reports.get(order.id, ())]
            stakes[order.id] = replace(
                ours,
                count=max(ours.count, sum((stake.count for stake in theirs), ZERO)),
                cost=max(ours.cost, sum((stake.cost for stake in theirs), ZERO)),
                open=ours.open or is_held or any(stake.open for stake in theirs),
            )
    return stakes


def unlisted_stakes(portfolio: Portfolio, listed: Collection[int], now: datetime) -> list[Stake]:
    """Our orders since the last that the exchange lists, if they suggest that its records are behind."""
    last_listed = max(listed, default=0)
    unlisted = [
        (position, order)
        for position in portfolio.positions.values()
        for order in position.orders
        if order.id > last_listed and at_stake(order) and now - order.at < UNADMITTED_LAG
    ]
    if _may_never_have_arrived([order for _, order in unlisted], now):
        return []
    return [intended_stake(position, order) for position, order in unlisted]


def _may_never_have_arrived(orders: Sequence[Order], now: datetime) -> bool:
    """One lost request is ordinary. After more, only a further order can show that the records move."""
    if len(orders) == 1:
        return orders[0].state in UNRESOLVED
    return all(order.state is OrderState.ABSENT and now - order.at >= LONG_LAG for order in orders)


def unexplained_stakes(
    stakes: Iterable[Stake], holdings: Mapping[str, Holding], manual: Mapping[str, Count], now: datetime
) -> Iterator[Stake]:
    """What is held in these markets beyond `stakes` and the operator's own, at $1 for want of a price."""
    explained: dict[tuple[str, Side], Count] = defaultdict(Count)
    for stake in stakes:
        explained[stake.ticker, stake.side] += stake.count
    ours = {ticker: Holding(held.count - manual.get(ticker, ZERO)) for ticker, held in holdings.items()}
    for (ticker, side), count in explained.items():
        extra = _held(ours, ticker, side) - count
        if extra > ZERO:
            yield Stake(ticker=ticker, side=side, count=extra, cost=extra, placed=eastern_day(now))


def _held(holdings: Mapping[str, Holding], ticker: str, side: Side) -> Count:
    count = holdings[ticker].count if ticker in holdings else ZERO
    return count if side is Side.YES else -count
