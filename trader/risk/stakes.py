"""What Stakebook has at stake in an exchange account, by ticker: the more of the exchange's word and ours."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime

from msgspec import Struct

from markets.broker import Holding, OrderReport
from markets.contract import Side
from markets.fees import unit_cost
from markets.money import ONE, ZERO, Count, Dollars
from markets.orders import OrderState
from strategy.limits import UNRESOLVED, at_stake
from strategy.portfolio import REMEMBERED, Portfolio
from strategy.position import Order, Position, Status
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


def reported_stake(report: OrderReport, now: datetime, *, is_open: bool) -> Stake:
    """An order as the exchange shows it. One that it dates in the future was placed by today."""
    count = report.filled + report.remaining
    return Stake(
        ticker=report.ticker,
        side=report.side,
        count=count,
        cost=count * unit_cost(report.price, ONE),
        placed=eastern_day(min(report.created, now)),
        open=is_open,
    )


def own_stakes(
    portfolio: Portfolio,
    reports: Mapping[int, Sequence[OrderReport]],
    holdings: Mapping[str, Holding],
    now: datetime,
) -> Iterator[Stake]:
    """One for each of our orders. `reports` has what the exchange lists under each order's id."""
    shown = [report.created for listed in reports.values() for report in listed]
    for position in portfolio.positions.values():
        is_held = _held(holdings, position.ticker, position.side) > ZERO
        for order in position.orders:
            listed = reports.get(order.id, ())
            theirs = [reported_stake(report, now, is_open=bool(report.remaining)) for report in listed]
            yield Stake(
                ticker=position.ticker,
                side=position.side,
                count=max(order.standing, sum((stake.count for stake in theirs), ZERO)),
                cost=max(at_stake(order), sum((stake.cost for stake in theirs), ZERO)),
                placed=eastern_day(order.at),
                open=is_held or any(stake.open for stake in theirs) or _is_open(position, order, shown, now),
                unresolved=order.state in UNRESOLVED,
            )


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


def _is_open(position: Position, order: Order, shown: Iterable[datetime], now: datetime) -> bool:
    """An absent order may have filled unseen, until the records show one placed after its expiry."""
    if order.state is OrderState.ABSENT:
        return now < order.expires + REMEMBERED and not any(order.expires < at <= now for at in shown)
    return position.status is Status.OPEN


def _held(holdings: Mapping[str, Holding], ticker: str, side: Side) -> Count:
    count = holdings[ticker].count if ticker in holdings else ZERO
    return count if side is Side.YES else -count
