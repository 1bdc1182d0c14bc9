"""Where each portfolio stands."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from db.database import Database
from db.ledger import head, load_portfolios
from markets.contract import Side
from markets.money import Count, Dollars, Price
from markets.orders import OrderState
from strategy.accounting.entries import Mode
from strategy.accounting.portfolio import Portfolio
from strategy.rule.limits import Exposure
from trader.reporting.trading_state import TradingState

_ORDER = {"strict": 0, "unproven": 1, "loose": 2, "shadow": 3, "early": 4}


class HeldPosition(Struct):
    id: int
    ticker: str
    side: Side
    count: Count
    cost: Dollars
    bet: str
    title: str
    outcome: str


class OpenOrder(Struct):
    id: int
    position: int
    ticker: str
    side: Side
    price: Price
    count: Count
    remaining: Count
    reserved: Dollars
    state: OrderState
    expires: datetime
    bet: str
    title: str
    outcome: str


class PortfolioStatus(Struct):
    name: str
    mode: Mode
    cash: Dollars
    equity: Dollars
    profit: Dollars
    positions: list[HeldPosition]
    open_orders: list[OpenOrder]


class Status(Struct):
    """It holds nothing private."""

    halted: bool
    last_tick: datetime | None
    last_good_tick: datetime | None
    why: str
    head: str
    portfolios: list[PortfolioStatus]


def read_status(database: Database, halted_by_setting: bool = False) -> Status:
    with database.reading():
        state = TradingState.read(database, halted_by_setting)
        report = state.report
        seq, digest = head(database)
        return Status(
            halted=bool(state.halts),
            last_tick=report.at if report else None,
            last_good_tick=report.last_good if report else None,
            why=state.why(),
            head=f"{seq}:{digest}",
            portfolios=[
                portfolio_status(portfolio) for portfolio in in_order(load_portfolios(database).values())
            ],
        )


def in_order(portfolios: Iterable[Portfolio]) -> list[Portfolio]:
    """Real money first."""
    return sorted(portfolios, key=lambda each: (each.mode is Mode.PAPER, _ORDER.get(each.name, len(_ORDER))))


def portfolio_status(portfolio: Portfolio) -> PortfolioStatus:
    positions = [
        HeldPosition(
            held.id, held.ticker, held.side, held.count, held.cost, held.bet, held.title, held.outcome
        )
        for held in portfolio.open
        if held.count
    ]
    orders = [
        OpenOrder(
            id=order.id,
            position=position.id,
            ticker=position.ticker,
            side=position.side,
            price=order.price,
            count=order.count,
            remaining=order.pending,
            reserved=order.pending * order.cost,
            state=order.state,
            expires=order.expires,
            bet=position.bet,
            title=position.title,
            outcome=position.outcome,
        )
        for position, order in Exposure(portfolio).unfinished
        if order.pending
    ]
    return PortfolioStatus(
        portfolio.name, portfolio.mode, portfolio.cash, portfolio.equity, portfolio.profit, positions, orders
    )
