"""Follows each listed bet from its first forecast to its grade, and records what changes."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from msgspec import Struct

from db.ledger import Ledger
from db.quotes import store_quotes, store_sightings, thin_quotes
from db.state import Document
from markets.book import Book
from markets.broker import Venue
from markets.contract import Side
from markets.money import Price, Probability, probability
from sports.game import LISTED, GameStatus
from strategy.accounting import entries
from strategy.accounting.position import PositionStatus
from strategy.forecast import Forecast, Layer
from strategy.rule.entry_writer import EntryWriter
from strategy.rule.opportunity import CLOSING, GIVE_UP, good_mid
from strategy.rule.signal import Decision
from trader.engine.market_data import ListedBet, MarketData, Schedules
from trader.execution.executor import Executor
from trader.execution.review import Review


class RecordedBet(Struct):
    family: str
    game: str
    title: str
    start: datetime
    model: str = ""
    protocol: str = ""
    outcomes: dict[str, str] = {}
    """What YES means, by ticker."""
    chances: dict[Layer, dict[str, Probability]] = {}
    layer: Layer | None = None
    mids: dict[str, tuple[datetime, Price]] = {}
    closed: bool = False

    def close(self, ticker: str) -> Price | None:
        at, mid = self.mids.get(ticker, (None, None))
        return mid if self.closed and at and self.start - CLOSING <= at <= self.start else None


class RecorderState(Struct):
    bets: dict[str, RecordedBet] = {}
    quotes: dict[str, tuple[Price | None, Price | None]] = {}
    notes: dict[str, dict[str, str]] = {}


RECORDER_STATE = Document("watch", RecorderState)


class Recorder:
    def __init__(self, ledger: Ledger, writer: EntryWriter) -> None:
        self._ledger = ledger
        self._writer = writer
        self._memory = RECORDER_STATE.get(ledger.database) or RecorderState()

    def record_forecasts(self, market: MarketData) -> None:
        """Before any order, so that the ledger shows what each was placed on."""
        now = self._writer.clock.now()
        seq = self._ledger.seq
        for key, bet in market.bets.items():
            if bet.links and isinstance(bet.forecast, Forecast) and now <= bet.game.start:
                self._record_forecast(key, bet, bet.forecast, market, now)
        if self._ledger.seq != seq:
            self._ledger.keep(RECORDER_STATE, self._memory)

    def record_closes(self, schedules: Schedules, executors: Iterable[Executor]) -> None:
        """A start is final only once the game is under way, or has gone from the schedule."""
        now = self._writer.clock.now()
        for key, recorded in self._memory.bets.items():
            if recorded.closed:
                continue
            if game := schedules.contests.get(recorded.game):
                recorded.closed = game.status in (GameStatus.STARTED, GameStatus.FINAL)
                if game.start_known:
                    recorded.start = game.start
            elif recorded.game.startswith(LISTED):
                recorded.closed = now > recorded.start
            else:
                recorded.closed = schedules.complete and now > recorded.start + timedelta(days=1)
            for executor in executors if recorded.closed else ():
                for position in executor.exposure.bets.get(key, ()):
                    mid = recorded.close(position.ticker)
                    if mid and position.close is None and position.status is not PositionStatus.UNFILLED:
                        executor.book(entries.Close, position, price=position.side.price(mid))

    def record_grades(self, schedules: Schedules, venue: Venue, review: Review) -> None:
        over = {key: recorded for key, recorded in self._memory.bets.items() if _is_over(recorded, schedules)}
        tickers = [ticker for recorded in over.values() for ticker in recorded.outcomes]
        contracts = venue.lookup(sorted(tickers)) if tickers else {}
        now = self._writer.clock.now()
        for key, recorded in over.items():
            found = {
                ticker: contracts[ticker].settlement for ticker in recorded.outcomes if ticker in contracts
            }
            values = {ticker: value for ticker, value in found.items() if value is not None}
            if len(values) == len(recorded.outcomes) or now > recorded.start + GIVE_UP:
                del self._memory.bets[key]
                if values and recorded.layer:
                    grade = self._writer.record(_grade(key, recorded, values), under=recorded.protocol)
                    review.follow(grade, {ticker: recorded.outcomes[ticker] for ticker in values})

    def store(self, market: MarketData, decisions: Iterable[Mapping[str, Decision]]) -> None:
        """Commit the tick's entries together with its changed quotes and new announcements."""
        memory = self._memory
        now = self._writer.clock.now()
        books = market.good_books
        tops = {ticker: (book.bid(Side.YES), book.ask(Side.YES)) for ticker, book in books.items()}
        bets = {key for made in decisions for key, decision in made.items() if decision.reason is None}
        ordered = {contract.ticker for key in bets for contract, _ in market.bets[key].links}
        changed = {
            ticker: books[ticker]
            for ticker, top in tops.items()
            if ticker in ordered or memory.quotes.get(ticker) != top
        }
        notes = {
            game.id: dict(game.notes())
            for game in market.schedules.contests.values()
            if game.status is GameStatus.SCHEDULED
        }
        announced = {
            (game, what): value
            for game, said in notes.items()
            for what, value in said.items()
            if memory.notes.get(game, {}).get(what) != value
        }
        memory.quotes = tops or memory.quotes
        memory.notes = notes if market.schedules.complete else memory.notes | notes
        self._ledger.keep(RECORDER_STATE, memory)
        with self._ledger.database.writing():
            store_quotes(self._ledger.database, now, changed, ordered)
            thin_quotes(self._ledger.database, now)
            store_sightings(self._ledger.database, now, announced)
            self._ledger.commit()

    def _record_forecast(
        self, key: str, bet: ListedBet, forecast: Forecast, market: MarketData, now: datetime
    ) -> None:
        family = bet.family.name
        game = bet.game
        outcomes = {
            contract.ticker: link.yes
            for contract, link in bet.links
            if 0 <= forecast.chances.get(link.yes, -1) <= 1
        }
        if not outcomes:
            return
        recorded = self._memory.bets.setdefault(key, RecordedBet(family, game.id, game.title, game.start))
        recorded.start = game.start
        recorded.closed = False
        # When a league swaps two games' ids, the markets that now link take the place of the other game's.
        linked = set(outcomes.values())
        kept = {ticker: outcome for ticker, outcome in recorded.outcomes.items() if outcome not in linked}
        recorded.outcomes = kept | outcomes
        if recorded.model != bet.family.model:
            recorded.model = bet.family.model
            recorded.chances = {}
            recorded.layer = None
        recorded.protocol = self._writer.protocols[family].protocol
        chances = {outcome: probability(forecast.chances[outcome]) for outcome in outcomes.values()}
        known = recorded.chances.setdefault(forecast.layer, {})
        if forecast.layer is not recorded.layer or not chances.items() <= known.items():
            prediction = entries.ForecastEntry(
                bet=key,
                family=family,
                title=recorded.title,
                start=game.start,
                layer=forecast.layer,
                chances=chances,
            )
            self._writer.record(prediction, family)
            # Only now, so that one which the ledger refuses is neither traded on nor graded.
            known |= chances
            recorded.layer = forecast.layer
        if now >= game.start - CLOSING:
            for ticker in outcomes:
                book = market.books.get(ticker)
                if isinstance(book, Book) and (mid := good_mid(book, self._writer.rule)):
                    recorded.mids[ticker] = now, mid


def _is_over(recorded: RecordedBet, schedules: Schedules) -> bool:
    game = schedules.contests.get(recorded.game)
    return game.status in (GameStatus.FINAL, GameStatus.CALLED_OFF) if game else recorded.closed


def _grade(key: str, recorded: RecordedBet, values: Mapping[str, Price]) -> entries.Grade:
    marks = []
    for ticker, value in values.items():
        outcome = recorded.outcomes[ticker]
        if chances := {layer: said[outcome] for layer, said in recorded.chances.items() if outcome in said}:
            marks.append(entries.Mark(outcome, chances, recorded.close(ticker), value))
    return entries.Grade(
        bet=key,
        family=recorded.family,
        game=recorded.game,
        title=recorded.title,
        start=recorded.start,
        model=recorded.model,
        marks=tuple(marks),
    )
