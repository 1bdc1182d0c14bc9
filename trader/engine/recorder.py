"""Follows each listed bet from its first forecast to its grade, and records what changes."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from msgspec import Struct

from db.ledger import Ledger
from db.quotes import store_quotes, store_sightings, thin_quotes
from db.state import Document
from markets.book import Book
from markets.contract import Contract, Side
from markets.money import Price, Probability, probability
from sports.game import GameStatus
from strategy.accounting import entries
from strategy.accounting.position import PositionStatus
from strategy.forecast import Forecast, Layer
from strategy.rule.opportunity import CLOSING, GIVE_UP, good_mid
from strategy.rule.signal import Decision
from trader.engine.market_data import ListedBet, MarketData
from trader.execution.executor import EntryWriter, Executor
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
    def __init__(self, ledger: Ledger, writer: EntryWriter, market_data: MarketData) -> None:
        self._ledger, self._writer, self._market_data = ledger, writer, market_data
        self._memory = RECORDER_STATE.get(ledger.database) or RecorderState()

    def record_forecasts(self) -> None:
        """Before any order, so that the ledger shows what each was placed on."""
        now, seq = self._writer.clock.now(), self._ledger.seq
        for key, bet in self._market_data.bets.items():
            if bet.links and isinstance(bet.forecast, Forecast) and now <= bet.game.start:
                self._record_forecast(key, bet, bet.forecast, now)
        if self._ledger.seq != seq:
            self._ledger.keep(RECORDER_STATE, self._memory)

    def record_closes(self, executors: Iterable[Executor]) -> None:
        """A start is final only once the game is under way, or has gone from the schedule."""
        now = self._writer.clock.now()
        for key, watched in self._memory.bets.items():
            if watched.closed:
                continue
            if game := self._market_data.games.get(watched.game):
                watched.closed = game.status in (GameStatus.STARTED, GameStatus.FINAL)
                if game.start_known:
                    watched.start = game.start
            else:
                watched.closed = self._market_data.has_every_schedule and now > watched.start + timedelta(
                    days=1
                )
            for executor in executors if watched.closed else ():
                for position in executor.exposure.bets.get(key, ()):
                    mid = watched.close(position.ticker)
                    if mid and position.close is None and position.status is not PositionStatus.UNFILLED:
                        executor.book(entries.Close, position, price=position.side.price(mid))

    def awaiting_results(self) -> list[str]:
        return [
            ticker
            for watched in self._memory.bets.values()
            if self._is_over(watched)
            for ticker in watched.outcomes
        ]

    def record_grades(self, contracts: Mapping[str, Contract], review: Review) -> None:
        now = self._writer.clock.now()
        for key, watched in list(self._memory.bets.items()):
            if not self._is_over(watched):
                continue
            found = {
                ticker: contracts[ticker].settlement for ticker in watched.outcomes if ticker in contracts
            }
            values = {ticker: value for ticker, value in found.items() if value is not None}
            if len(values) == len(watched.outcomes) or now > watched.start + GIVE_UP:
                del self._memory.bets[key]
                if values and watched.layer:
                    grade = self._writer.record(_grade(key, watched, values), under=watched.protocol)
                    review.follow(grade, {ticker: watched.outcomes[ticker] for ticker in values})

    def store(self, decisions: Iterable[Mapping[str, Decision]]) -> None:
        """Commit the tick's entries together with its changed quotes and new announcements."""
        memory, now, books = self._memory, self._writer.clock.now(), self._market_data.good_books()
        tops = {ticker: (book.bid(Side.YES), book.ask(Side.YES)) for ticker, book in books.items()}
        bets = {key for made in decisions for key, decision in made.items() if decision.reason is None}
        ordered = {contract.ticker for key in bets for contract, _ in self._market_data.bets[key].links}
        changed = {
            ticker: books[ticker]
            for ticker, top in tops.items()
            if ticker in ordered or memory.quotes.get(ticker) != top
        }
        notes = {
            game.id: dict(game.notes())
            for game in self._market_data.games.values()
            if game.status is GameStatus.SCHEDULED
        }
        news = {
            (game, what): value
            for game, said in notes.items()
            for what, value in said.items()
            if memory.notes.get(game, {}).get(what) != value
        }
        memory.quotes = tops or memory.quotes
        memory.notes = notes if self._market_data.has_every_schedule else memory.notes | notes
        self._ledger.keep(RECORDER_STATE, memory)
        with self._ledger.database.writing():
            store_quotes(self._ledger.database, now, changed, ordered)
            thin_quotes(self._ledger.database, now)
            store_sightings(self._ledger.database, now, news)
            self._ledger.commit()

    def _is_over(self, watched: RecordedBet) -> bool:
        game = self._market_data.games.get(watched.game)
        if game is None:
            return watched.closed
        return game.status in (GameStatus.FINAL, GameStatus.CALLED_OFF)

    def _record_forecast(self, key: str, bet: ListedBet, forecast: Forecast, now: datetime) -> None:
        family, game = bet.family.name, bet.game
        outcomes = {
            contract.ticker: link.yes
            for contract, link in bet.links
            if 0 <= forecast.chances.get(link.yes, -1) <= 1
        }
        if not outcomes:
            return
        watched = self._memory.bets.setdefault(key, RecordedBet(family, game.id, game.title, game.start))
        watched.start, watched.closed = game.start, False
        watched.outcomes |= outcomes
        if watched.model != bet.family.model:
            watched.model, watched.chances, watched.layer = bet.family.model, {}, None
        watched.protocol = self._writer.fingerprints[family]
        chances = {outcome: probability(forecast.chances[outcome]) for outcome in outcomes.values()}
        known = watched.chances.setdefault(forecast.layer, {})
        if forecast.layer is not watched.layer or not chances.items() <= known.items():
            prediction = entries.ForecastEntry(
                bet=key,
                family=family,
                title=watched.title,
                start=game.start,
                layer=forecast.layer,
                chances=chances,
            )
            self._writer.record(prediction, family)
            # Only now, so that one which the ledger refuses is neither traded on nor graded.
            known |= chances
            watched.layer = forecast.layer
        if now >= game.start - CLOSING:
            for ticker in outcomes:
                book = self._market_data.books.get(ticker)
                if isinstance(book, Book) and (mid := good_mid(book, self._writer.protocol)):
                    watched.mids[ticker] = now, mid


def _grade(key: str, watched: RecordedBet, values: Mapping[str, Price]) -> entries.Grade:
    marks = []
    for ticker, value in values.items():
        outcome = watched.outcomes[ticker]
        if chances := {layer: said[outcome] for layer, said in watched.chances.items() if outcome in said}:
            marks.append(entries.Mark(outcome, chances, watched.close(ticker), value))
    return entries.Grade(
        bet=key,
        family=watched.family,
        game=watched.game,
        title=watched.title,
        start=watched.start,
        model=watched.model,
        marks=tuple(marks),
    )
