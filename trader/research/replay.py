"""Past quotes through the tick's own decision, order and accounting code, on a paper broker."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import groupby
from operator import attrgetter

from markets.book import Book
from markets.money import Dollars, Price
from markets.paper import PaperAccount, PaperBroker
from markets.skips import Reason, Skip
from strategy.accounting import entries
from strategy.accounting.entries import Mode
from strategy.accounting.journal import Journal
from strategy.accounting.position import Position
from strategy.rule.config import RuleConfig
from strategy.rule.entry_writer import EntryWriter
from strategy.rule.opportunity import CLOSING, Opportunity, good_mid, make_opportunity
from trader.execution.executor import Executor
from trader.execution.reconcile import reconcile
from trader.execution.settlement import settle
from trader.execution.trading import trade
from trader.research.past_markets import PastBet, PastMarkets
from trader.research.quotes import Quote
from trader.risk.proposal import rehearsal
from wire.clock import ManualClock

FRESH = timedelta(minutes=1)
"""A tick trades only on books that it has just fetched, so an older quote is no book at all."""

_NEVER = datetime.max.replace(tzinfo=UTC)
_NO_FORECAST = Skip(Reason.NO_FORECAST)
_CONDITIONS = rehearsal(halted=False, promoted_families=None)


@dataclass
class Replayed:
    settled: dict[str, list[Position]]
    """By portfolio, in the order that they were paid."""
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
    session = _Session(past, protocol, portfolios, bankroll)
    for now, together in groupby(quotes, attrgetter("at")):
        session.tick(now, together)
    session.settle_until(_NEVER)
    return session.replayed


class _Session:
    def __init__(
        self, past: PastMarkets, protocol: RuleConfig, portfolios: Sequence[str], bankroll: Dollars
    ) -> None:
        self._past, self._protocol = past, protocol
        self._clock = ManualClock(datetime(1900, 1, 1, tzinfo=UTC))
        self._journal = Journal()
        writer = EntryWriter(self._journal, self._clock, Mode.REPLAY, protocol)
        self._executors = [
            Executor(writer, name, PaperBroker(self._clock, PaperAccount())) for name in portfolios
        ]
        for executor in self._executors:
            executor.fund(bankroll)
        self._books: dict[str, tuple[datetime, Book]] = {}
        self._closes: dict[str, tuple[datetime, Price]] = {}
        self._due = [(result.settled_at or _NEVER, ticker) for ticker, result in past.results.items()]
        heapq.heapify(self._due)
        self.replayed = Replayed({name: [] for name in portfolios})

    def tick(self, now: datetime, quotes: Iterable[Quote]) -> None:
        self.settle_until(now)
        self._clock.time = now
        books, quoted = self._take(now, quotes)
        opportunities = {}
        for bet, count in quoted.items():
            opportunity = self._opportunity(bet, now)
            opportunities[opportunity.bet] = opportunity
            if opportunity.skip:
                self.replayed.left_out[opportunity.skip.words] += count
        for executor in self._executors:
            if executor.broker.observe(books):
                reconcile(executor)
            trade(executor, opportunities, _CONDITIONS)

    def settle_until(self, now: datetime) -> None:
        while self._due and self._due[0][0] <= now:
            at, ticker = heapq.heappop(self._due)
            self._clock.time = max(at, self._clock.time)
            close = self._closes.pop(ticker, None)
            if self._books.pop(ticker, None):
                for executor in self._executors:
                    self._settle(executor, ticker, close)
            self._journal.entries.clear()

    def _take(self, now: datetime, quotes: Iterable[Quote]) -> tuple[dict[str, Book], dict[PastBet, int]]:
        """The books of the contracts that can be traded, and how many quotes each bet had."""
        past, replayed = self._past, self.replayed
        books: dict[str, Book] = {}
        quoted: dict[PastBet, int] = {}
        for quote in quotes:
            ticker = quote.ticker
            if ticker in past.outside:
                continue
            replayed.quotes += 1
            bet = past.bets.get(ticker)
            if bet is None:
                replayed.left_out[past.unlinked.get(ticker, "its market is not in the archive")] += 1
            elif now > bet.game.start:
                replayed.left_out[Reason.STARTED.words] += 1
            elif bet.game.start - now > bet.timetable.horizon:
                replayed.left_out[bet.timetable.beyond_horizon] += 1
            else:
                book = books[ticker] = quote.book()
                self._books[ticker] = now, book
                quoted[bet] = quoted.get(bet, 0) + 1
                replayed.unsized += quote.bid_size is None and quote.ask_size is None
                if bet.game.start - now <= CLOSING and (mid := good_mid(book, self._protocol)):
                    self._closes[ticker] = now, mid
        return books, quoted

    def _opportunity(self, bet: PastBet, now: datetime) -> Opportunity:
        fresh = [
            (contract, link, seen[1])
            for contract, link in bet.markets
            if (seen := self._books.get(contract.ticker)) and now - seen[0] < FRESH
        ]
        forecast = bet.hindcasts.at(bet, now) or _NO_FORECAST
        return make_opportunity(bet.family, bet.game, bet.name, forecast, fresh, self._protocol, now)

    def _settle(self, executor: Executor, ticker: str, close: tuple[datetime, Price] | None) -> None:
        held = [position for position in executor.portfolio.open if position.ticker == ticker]
        if not held:
            return
        reconcile(executor)
        for position in held:
            # The quote that a bet was placed on cannot also judge it.
            if close and close[0] > position.orders[0].at:
                executor.book(entries.Close, position, price=position.side.price(close[1]))
        settle(executor, {ticker: self._past.results[ticker]})
        paid = (executor.portfolio.positions[position.id] for position in held)
        self.replayed.settled[executor.name] += [position for position in paid if position.bought]
