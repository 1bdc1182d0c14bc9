"""Another ledger's bets on the account: a lost one's, a second deployment's, or those since a backup."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from markets.broker import Holding, OrderReport
from markets.contract import Contract
from markets.kalshi.tickers import event_code, game_day
from markets.money import ZERO, Dollars
from markets.skips import Reason
from strategy.accounting.journal import Journal
from strategy.accounting.portfolio import Portfolio
from strategy.rule.limits import Committed, GameDays
from trader.risk.read_lag import LOOK_BACK
from trader.risk.stakes import Stake, paid, reported_stake


class Inherited(Struct):
    """Private. They count toward our caps and our brake, and never enter our record."""

    unsettled: dict[str, OrderReport] = {}
    """By the exchange's order id."""
    found: dict[str, date] = {}
    """The day on which each of those was first seen. Its own date is only the exchange's word."""
    loss: Dollars = ZERO
    """How far the settled ones have fallen from their best, since the brake was last resumed."""

    @property
    def tickers(self) -> set[str]:
        return {order.ticker for order in self.unsettled.values()}

    def note(self, orders: Iterable[OrderReport], journal: Journal, today: date) -> None:
        """Take in what a statement shows of them."""
        shown = {f"settled:{order.id}": order for order in orders}
        for key in shown.keys() - journal.find(shown).keys():
            self.unsettled[shown[key].id] = shown[key]
        self.unsettled = {key: o for key, o in self.unsettled.items() if o.filled or o.remaining}
        self.found = {key: self.found.get(key, today) for key in self.unsettled}

    def settle(self, contracts: Mapping[str, Contract], journal: Journal, now: datetime) -> None:
        """With no readable value, it counts as lost."""
        due = [
            (order, contract)
            for order in self.unsettled.values()
            if (contract := contracts.get(order.ticker)) and contract.finalized and not order.remaining
        ]
        for order, contract in sorted(due, key=lambda pair: pair[1].settled_at or now):
            value = ZERO if contract.settlement is None else order.side.price(contract.settlement)
            self.loss = max(ZERO, self.loss + paid(order) - order.filled * value)
            del self.unsettled[order.id]
            journal.file(f"settled:{order.id}", journal.seq)

    def stakes(
        self, recent: Iterable[OrderReport], holdings: Mapping[str, Holding], now: datetime
    ) -> list[Stake]:
        """The unsettled ones, and the `recent` ones, which count toward their day even when settled."""

        def is_open(order: OrderReport) -> bool:
            """An old market may have no record left to settle by. Then the account shows that it is over."""
            held = order.ticker in holdings and holdings[order.ticker].count
            may_be_lost = held or order.remaining or now - order.created < LOOK_BACK
            return order.id in self.unsettled and bool(may_be_lost)

        def stake(order: OrderReport) -> Stake:
            """An open one counts toward the day on which it was found, since it may have been placed then."""
            reported = reported_stake(order, now, is_open=is_open(order))
            found = self.found.get(order.id)
            return replace(reported, placed=found) if found and reported.open else reported

        return list(map(stake, (self.unsettled | {order.id: order for order in recent}).values()))

    def drawdown(self, portfolio: Portfolio) -> Decimal:
        """The portfolio's own, with their loss added."""
        if portfolio.peak <= ZERO:
            return portfolio.drawdown
        return portfolio.drawdown + self.loss / portfolio.peak


def committed_by(stakes: Iterable[Stake], days: GameDays) -> Committed:
    """What these use of each cap."""
    committed: dict[tuple[Reason, object], Dollars] = defaultdict(Dollars)
    for stake in stakes:
        code = event_code(stake.ticker)
        dates = {game_day(code)}
        if stake.open:
            dates.update(days.get(code, ()))
            committed[Reason.OPEN_CAP, None] += stake.cost
        committed[Reason.GAME_CAP, code] += stake.cost
        committed[Reason.DAY_CAP, stake.placed] += stake.cost
        for day in dates - {None}:
            committed[Reason.DATE_CAP, day] += stake.cost
    return committed
