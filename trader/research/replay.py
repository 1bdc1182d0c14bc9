"""Past quotes through the tick's own decision, order and accounting code, on a paper broker."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from markets.book import Book
from markets.money import Dollars, Price
from markets.paper import PaperAccount, PaperBroker
from markets.skips import Reason, Skip
from strategy.accounting import entries
from strategy.accounting.entries import HaltReason, Mode
from strategy.accounting.journal import Journal
from strategy.accounting.position import Position
from strategy.rule.config import RuleConfig
from strategy.rule.entry_writer import EntryWriter
from strategy.rule.opportunity import CLOSING, Opportunity, good_mid, make_opportunity, window_flaw
from trader.execution.executor import Executor
from trader.execution.reconcile import reconcile
from trader.execution.settlement import settle
from trader.execution.trading import trade
from trader.research import screen
from trader.research.past_markets import PastBet, PastMarkets
from trader.research.quotes import Quote
from trader.research.resting import Posted, posted_orders
from trader.risk.proposal import rehearsal
from wire.clock import ManualClock, eastern_day

FRESH = timedelta(minutes=1)
"""A tick trades only on books that it has just fetched, so an older quote is no book at all."""

_NEVER = datetime.max.replace(tzinfo=UTC)
_NO_FORECAST = Skip(Reason.NO_FORECAST)
_CONDITIONS = rehearsal(halted=False, promoted_families=None)


class Brake(NamedTuple):
    """Real money would have stopped here. The replay goes on as if the operator had resumed at once."""

    date: date
    equity: Dollars
    peak: Dollars


@dataclass
class Replayed:
    settled: dict[str, list[Position]]
    """By portfolio, in the order that they were paid."""
    brakes: dict[str, list[Brake]]
    posted: dict[str, list[Posted]] = field(default_factory=dict)
    """The post-only orders, filled or not, of each portfolio that placed any."""
    quotes: int = 0
    """Of the trial's games."""
    unsized: int = 0
    left_out: Counter[str] = field(default_factory=Counter)
    """Quotes that no portfolio could trade on, by the reason in words."""


def replay(
    past: PastMarkets,
    quotes: Iterable[Quote],
    protocol: RuleConfig,
    portfolios: Sequence[str],
    bankroll: Dollars,
) -> Replayed:
    """`quotes` are in order of time. Those of one instant are one tick."""
    return _Session(past, protocol, portfolios, bankroll).run(quotes)


class _Session:
    def __init__(
        self, past: PastMarkets, protocol: RuleConfig, portfolios: Sequence[str], bankroll: Dollars
    ) -> None:
        self._past = past
        self._protocol = protocol
        self._clock = ManualClock(datetime(1900, 1, 1, tzinfo=UTC))
        self._journal = Journal()
        writer = EntryWriter(self._journal, self._clock, Mode.REPLAY, protocol)
        self._accounts = {name: PaperAccount() for name in portfolios}
        self._executors = [
            Executor(writer, name, PaperBroker(self._clock, account))
            for name, account in self._accounts.items()
        ]
        for executor in self._executors:
            executor.fund(bankroll)
        self._least_edge = screen.least_edge(protocol, portfolios)
        self._seen: dict[str, list[Quote]] = {}
        self._quiet: dict[str, screen.Band] = {}
        self._due: list[tuple[datetime, str]] = []
        self._replayed = Replayed({name: [] for name in portfolios}, {name: [] for name in portfolios})

    def run(self, quotes: Iterable[Quote]) -> Replayed:
        waiting: list[Quote] = []
        quiet = self._quiet.get
        for quote in quotes:
            if waiting and quote.at != waiting[0].at:
                self._tick(waiting[0].at, waiting)
                waiting = []
            if not waiting and (band := quiet(quote.ticker)) and band.holds(quote):
                self._seen[quote.ticker].append(quote)
            elif quote.ticker not in self._past.outside:
                waiting.append(quote)
        if waiting:
            self._tick(waiting[0].at, waiting)
        self._settle_until(_NEVER)
        return self._replayed

    def _tick(self, now: datetime, quotes: Iterable[Quote]) -> None:
        self._settle_until(now)
        self._clock.time = now
        books: dict[str, Book] = {}
        quoted = {bet: count for bet, count in self._take(quotes).items() if not self._quieten(bet, now)}
        if not quoted:
            return
        offered = {bet: self._opportunity(bet, now, books) for bet in quoted}
        opportunities = {opportunity.bet: opportunity for opportunity in offered.values()}
        for executor in self._executors:
            if self._show(executor, books):
                reconcile(executor)
            trade(executor, self._judgeable(executor, opportunities, now), _CONDITIONS)
        for bet, opportunity in offered.items():
            if opportunity.skip:
                self._replayed.left_out[opportunity.skip.words] += quoted[bet]

    def _show(self, executor: Executor, books: dict[str, Book]) -> bool:
        """Show its broker these books, and the trades up to now. True if it has news of an order."""
        flow = self._past.flow
        trades = flow.trades_since(executor.broker.trades_wanted(), self._clock.time) if flow.trades else None
        return executor.broker.observe(books, trades)

    def _judgeable(
        self, executor: Executor, opportunities: dict[str, Opportunity], now: datetime
    ) -> dict[str, Opportunity]:
        """Less the bets with an order in a market that was not quoted now. A tick would have had its book."""
        unseen = {held.bet for held, _ in executor.exposure.resting if not self._fresh(held.ticker, now)}
        return (
            {bet: each for bet, each in opportunities.items() if bet not in unseen}
            if unseen
            else opportunities
        )

    def _take(self, quotes: Iterable[Quote]) -> dict[PastBet, int]:
        """The bets that can be traded, and how many quotes each had."""
        quoted: dict[PastBet, int] = {}
        for quote in quotes:
            ticker = quote.ticker
            if why := self._past.why_left_out(quote):
                self._replayed.quotes += 1
                self._replayed.left_out[why] += 1
                continue
            if ticker not in self._seen:
                self._seen[ticker] = []
                heapq.heappush(self._due, (self._past.results[ticker].settled_at or _NEVER, ticker))
            self._seen[ticker].append(quote)
            bet = self._past.bets[ticker]
            quoted[bet] = quoted.get(bet, 0) + 1
        return quoted

    def _opportunity(self, bet: PastBet, now: datetime, books: dict[str, Book]) -> Opportunity:
        """Adds to `books` those of its fresh ones that the brokers have not been shown."""
        fresh = []
        for contract, link in bet.markets:
            was_quiet = self._quiet.pop(contract.ticker, None)
            if quote := self._fresh(contract.ticker, now):
                book = self._past.flow.book(quote)
                fresh.append((contract, link, book))
                if was_quiet or quote.at == now:
                    books[contract.ticker] = book
        forecast = bet.hindcasts.at(bet, now) or _NO_FORECAST
        return make_opportunity(bet.family, bet.game, bet.name, forecast, fresh, self._protocol, now)

    def _fresh(self, ticker: str, now: datetime) -> Quote | None:
        seen = self._seen.get(ticker)
        return seen[-1] if seen and now - seen[-1].at < FRESH else None

    def _quieten(self, bet: PastBet, now: datetime) -> bool:
        """Pass over the bet's quotes for as long as none could be a signal, or be counted as left out."""
        rule, start = self._protocol.widest, bet.game.start
        tickers = [contract.ticker for contract, _ in bet.markets if contract.ticker in self._seen]
        has_orders = any(ticker in each.engine.used for each in self._accounts.values() for ticker in tickers)
        if self._least_edge is screen.ALWAYS or has_orders or window_flaw(start, now, rule):
            return False
        until = min(start - timedelta(minutes=rule.closes_minutes), bet.hindcasts.next_change(bet, now))
        bands = screen.bands(bet, now, until, self._least_edge)
        for ticker in tickers:
            if (quote := self._fresh(ticker, now)) and not (ticker in bands and bands[ticker].holds(quote)):
                return False
        self._quiet |= {ticker: bands[ticker] for ticker in tickers if ticker in bands}
        return True

    def _settle_until(self, now: datetime) -> None:
        while self._due and self._due[0][0] <= now:
            at, ticker = heapq.heappop(self._due)
            self._clock.time = max(at, self._clock.time)
            self._quiet.pop(ticker, None)
            seen = self._seen.pop(ticker)
            self._replayed.quotes += len(seen)
            self._replayed.unsized += len([q for q in seen if q.bid_size is None and q.ask_size is None])
            is_last = not self._due or self._due[0][0] > at
            for executor in self._executors:
                self._settle(executor, ticker, seen)
                if executor.config.entry == "post":
                    self._note_posted(executor, ticker, seen)
                if is_last:
                    self._apply_brake(executor)
            self._journal.entries.clear()

    def _settle(self, executor: Executor, ticker: str, seen: Sequence[Quote]) -> None:
        held = executor.positions_in(ticker)
        if not held:
            return
        self._show(executor, {})
        reconcile(executor)
        close = self._close(ticker, seen)
        for position in held:
            # The quote that a bet was placed on cannot also judge it.
            if close and close[0] > position.orders[0].at:
                executor.book(entries.Close, position, price=position.side.price(close[1]))
        settle(executor, {ticker: self._past.results[ticker]})
        paid = (executor.portfolio.positions[position.id] for position in held)
        self._replayed.settled[executor.name] += [position for position in paid if position.bought]

    def _note_posted(self, executor: Executor, ticker: str, seen: Sequence[Quote]) -> None:
        if positions := executor.positions_in(ticker):
            posted = self._replayed.posted.setdefault(executor.name, [])
            posted += posted_orders(positions, self._close(ticker, seen))

    def _close(self, ticker: str, seen: Sequence[Quote]) -> tuple[datetime, Price] | None:
        """For YES, with its time."""
        start = self._past.bets[ticker].game.start
        if ticker in self._past.closes:
            return start, self._past.closes[ticker]
        for quote in reversed(seen):
            if start - quote.at > CLOSING:
                break
            if mid := good_mid(quote.book(), self._protocol):
                return quote.at, mid
        return None

    def _apply_brake(self, executor: Executor) -> None:
        """A portfolio of flat stakes can never be the live one, so it has no brake."""
        portfolio = executor.portfolio
        has_fallen = portfolio.drawdown >= executor.rule.brake and portfolio.equity < portfolio.peak
        if has_fallen and executor.config.flat_stake is None:
            brake = Brake(eastern_day(self._clock.time), portfolio.equity, portfolio.peak)
            self._replayed.brakes[executor.name].append(brake)
            executor.writer.record(entries.Resume(halt=0, reason=HaltReason.BRAKE, portfolio=executor.name))
