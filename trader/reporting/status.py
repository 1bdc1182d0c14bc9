"""Where each portfolio stands."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec import Struct

from db.database import Database
from db.ledger import head, load_portfolios, read_entries
from markets.contract import Side
from markets.money import ZERO, Count, Dollars, Price, dollars
from markets.orders import OrderState
from strategy.accounting.entries import Adoption, BlockSource, Mode
from strategy.accounting.portfolio import Portfolio
from strategy.accounting.targets import Scope
from strategy.rule.limits import Exposure
from trader.engine.bids import BIDS, Bids
from trader.reporting.open_positions import HeldPosition, held_position
from trader.reporting.trading_state import TradingState
from trader.risk.blocks import blocks_in_force, describe
from wire.errors import BadInput

OVERDRAWN = "Its cash is below zero: it has staked or lost more than is allotted to it."
_ORDER = {"strict": 0, "unproven": 1, "loose": 2, "shadow": 3, "early": 4}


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
    """Realised."""
    positions: list[HeldPosition]
    open_orders: list[OpenOrder]
    unrealised: Dollars | None
    """Of the positions with a bid, or None if some are held and none has one. Not in `profit` or `equity`."""

    @property
    def key(self) -> str:
        return self.mode.key(self.name)

    @property
    def unrealised_words(self) -> str:
        if self.unrealised is None:
            return "unknown (no bid)"
        without = sum(held.unrealised is None for held in self.positions)
        left_out = f" (leaving out {without} with no bid)" if without else ""
        return dollars(self.unrealised, signed=True) + left_out


class BlockStatus(Struct):
    scope: Scope
    target: str
    source: BlockSource
    until: datetime | None
    words: str


class Status(Struct):
    """It holds nothing private."""

    halted: bool
    last_tick: datetime | None
    last_good_tick: datetime | None
    why: str
    head: str
    portfolios: list[PortfolioStatus]
    blocks: list[BlockStatus]


def read_status(database: Database, halted_by_setting: bool = False) -> Status:
    with database.reading():
        state = TradingState.read(database, halted_by_setting)
        report = state.report
        seq, digest = head(database)
        bids = BIDS.get(database) or {}
        return Status(
            halted=bool(state.halts),
            last_tick=report.at if report else None,
            last_good_tick=report.last_good if report else None,
            why=state.why(),
            head=f"{seq}:{digest}",
            portfolios=[
                portfolio_status(portfolio, bids)
                for portfolio in in_order(load_portfolios(database).values())
            ],
            blocks=read_blocks(database),
        )


def read_blocks(database: Database) -> list[BlockStatus]:
    return [
        BlockStatus(block.target.scope, block.target.name, block.source, block.until, describe(block))
        for block in blocks_in_force(database)
    ]


def rule_change(database: Database) -> str | None:
    """An exchange account is listed under the name of the rule that it follows now, which needs a word."""
    names = {adoption.rules.get("live_portfolio") for adoption in read_entries(database, Adoption)}
    if len(names) > 1 and any("/" not in key for key in load_portfolios(database)):
        return "The exchange account's figures are of every rule that it has followed."
    return None


def choose_portfolio(status: Status, wanted: str | None, state: TradingState) -> PortfolioStatus | None:
    """By its key, or else the first of that name. By default, the last tick's headline one."""
    by_key = {portfolio.key: portfolio for portfolio in status.portfolios}
    if wanted is None:
        return by_key.get(state.report.portfolio if state.report else "") or next(iter(by_key.values()), None)
    if found := by_key.get(wanted) or next((each for each in by_key.values() if each.name == wanted), None):
        return found
    raise BadInput(f"{wanted!r} is not a portfolio. This ledger has: {', '.join(by_key) or 'none'}.")


def in_order(portfolios: Iterable[Portfolio]) -> list[Portfolio]:
    """Real money first."""
    return sorted(portfolios, key=lambda each: (each.mode is Mode.PAPER, _ORDER.get(each.name, len(_ORDER))))


def portfolio_status(portfolio: Portfolio, bids: Mapping[str, Bids]) -> PortfolioStatus:
    positions = [held_position(held, bids.get(held.ticker)) for held in portfolio.open if held.count]
    gains = [held.unrealised for held in positions if held.unrealised is not None]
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
        portfolio.name,
        portfolio.mode,
        portfolio.cash,
        portfolio.equity,
        portfolio.profit,
        positions,
        orders,
        sum(gains, ZERO) if gains or not positions else None,
    )
