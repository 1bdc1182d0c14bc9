"""The board: schedules, contracts, books and forecasts, put together as offers. It trades nothing."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from db.database import Database, DatabaseTrouble
from db.state import Document
from markets.book import Book
from markets.broker import Listing, Venue
from markets.contract import Contract, Link
from markets.kalshi.tickers import event_code, game_day
from markets.skips import Reason, Skip
from sports.game import Game, GameStatus
from strategy.accounting.position import Order, Position
from strategy.forecast import Forecast
from strategy.rule.config import RuleConfig
from strategy.rule.limits import GameDays
from strategy.rule.opportunity import Opportunity, bet_key, make_opportunity
from trader.engine.coverage import MissingResults, check_listing, check_schedule
from trader.logs import as_problem
from trader.plugins.contracts import Family, Progress, Schedule, Sport
from wire.clock import Clock, eastern_day, is_recent
from wire.errors import FeedError, Malformed, OutOfTime, Problem, Refused, Unreachable

RELISTED_IN_A_TICK = 4
POSTPONED_BY = (1, 2)
"""Days. Kalshi keeps a postponed game's markets open for this long, and they then link to no game."""
MOST_IN_A_SERIES = 3000
"""Three days of strikeout ladders come to about 700 markets."""

_BEGUN = Document("begun", dict[str, date])
"""The games of today and yesterday that have been seen under way, each with the date that it then had."""


class Failures(list[tuple[str, Problem]]):
    """What went wrong in a tick, each with the step that met it."""

    @contextmanager
    def isolate(self, step: str) -> Iterator[None]:
        """Let the tick go on after this step fails. Nothing goes on without the database."""
        try:
            yield
        except DatabaseTrouble:
            raise
        except Exception as error:
            self.append((step, as_problem(error, step)))


class _Listed(Struct):
    at: datetime
    listing: Listing


@dataclass
class ListedBet:
    """The contracts of one bet, and what the model and the market say of it."""

    family: Family
    game: Game
    name: str
    forecast: Forecast | Skip
    links: list[tuple[Contract, Link]] = field(default_factory=list)


class MarketData:
    def __init__(
        self, sports: Sequence[Sport], venue: Venue, database: Database, clock: Clock, failures: Failures
    ) -> None:
        self._sports, self._venue, self._database = sports, venue, database
        self._clock, self._failures = clock, failures
        self._exchange_is_down = False
        self._listed: set[str] = set()
        self._begun: dict[str, date] = {}
        self._objections: dict[str, Reason | None] = {}
        self.schedules: dict[str, Schedule] = {}
        self.games: dict[str, Game] = {}
        self.progress: dict[str, Progress] = {}
        self.lagging: set[str] = set()
        """The sports whose ratings were behind at some time in this tick."""
        self.bets: dict[str, ListedBet] = {}
        self.unlinked: dict[str, Skip] = {}
        """By event ticker for contracts, and by game id for games that cannot be read."""
        self.books: dict[str, Book | Skip] = {}

    @property
    def has_every_schedule(self) -> bool:
        return len(self.schedules) == len(self._sports)

    @property
    def games_to_come(self) -> int:
        return sum(
            game.status is GameStatus.SCHEDULED and not game.whole_season for game in self.games.values()
        )

    def sports_down(self, failed: Iterable[str]) -> list[str]:
        """Whose steps these are, if each is one sport's own and some other sport has games to trade."""
        owners = {step.partition(" ")[0] for step in failed}
        going = {
            game.sport
            for game in self.games.values()
            if game.status is GameStatus.SCHEDULED and not game.whole_season
        } - owners
        return sorted(owners) if going and owners <= {sport.name for sport in self._sports} else []

    def fetch_schedules(self) -> None:
        self._begun = _BEGUN.get(self._database) or {}
        for sport in self._sports:
            with self._failures.isolate(f"{sport.name} schedule"):
                schedule = sport.schedule()
                games = [
                    replace(game, status=GameStatus.STARTED)
                    if game.status is GameStatus.SCHEDULED and game.id in self._begun
                    else game
                    for game in schedule.games
                ]
                self.schedules[sport.name] = dataclasses.replace(schedule, games=games)
                self.games |= {game.id: game for game in games}
                self.unlinked |= schedule.unreadable
                check_schedule(sport.name, schedule)

    def remember_begun(self) -> None:
        """So that a stale schedule cannot make a game in play one to come. Needs the lock."""
        under_way = (GameStatus.STARTED, GameStatus.FINAL)
        seen = {game.id: game.day for game in self.games.values() if game.status in under_way}
        yesterday = eastern_day(self._clock.now()) - timedelta(days=1)
        begun = {game: day for game, day in (seen | self._begun).items() if day >= yesterday}
        if begun != self._begun:
            _BEGUN.put(self._database, begun)

    def advance_ratings(self, until: datetime, sports: Iterable[Sport] | None = None) -> None:
        for sport in self._sports if sports is None else sports:
            if sport.name in self.schedules:
                with self._failures.isolate(f"{sport.name} ratings"):
                    self.progress[sport.name] = sport.advance(self.schedules[sport.name], until)
                    if self.progress[sport.name].behind:
                        self.lagging.add(sport.name)
                    if lacking := self.progress[sport.name].lacking:
                        raise MissingResults(lacking)

    def fetch_markets(self, resting: Iterable[tuple[Position, Order]]) -> None:
        """Forecast every game to come, link the contracts, and fetch books less our `resting` orders."""
        for sport in self._sports:
            if schedule := self.schedules.get(sport.name):
                # An empty schedule is believed only if the exchange lists no game either.
                for family in sport.families if schedule.games else sport.families[:1]:
                    self._forecast(sport, family, schedule)
                    with self._failures.isolate(f"{family.name} contracts"):
                        self._link(sport, family, schedule)
        with self._failures.isolate("books"):
            self._fetch_books()
        for position, order in resting:
            if isinstance(book := self.books.get(position.ticker), Book):
                self.books[position.ticker] = book.without(position.side, {order.price: order.pending})

    def opportunities(self, rule: RuleConfig) -> dict[str, Opportunity]:
        now, missing = self._clock.now(), Skip(Reason.NO_BOOK)
        return {
            key: make_opportunity(
                bet.family.name,
                bet.game,
                bet.name,
                bet.forecast,
                [(contract, link, self.books.get(contract.ticker, missing)) for contract, link in bet.links],
                rule,
                now,
                self._objections.get(bet.game.id, Reason.NO_FORECAST),
            )
            for key, bet in self.bets.items()
            if bet.links
        }

    def why_unlisted(self, bet: ListedBet) -> Reason:
        return Reason.NO_CONTRACT if bet.family.name in self._listed else Reason.NO_LISTING

    def game_days(self) -> GameDays:
        days: dict[str, Collection[date]] = {}
        for code in map(event_code, self.unlinked):
            if first := game_day(code):
                days[code] = [first + timedelta(days=late) for late in POSTPONED_BY]
        for bet in self.bets.values():
            days.update((event_code(contract.ticker), [bet.game.day]) for contract, _ in bet.links)
        return days | {game.id: [game.day] for game in self.games.values()}

    def good_books(self) -> Mapping[str, Book]:
        return {ticker: book for ticker, book in self.books.items() if isinstance(book, Book)}

    def _forecast(self, sport: Sport, family: Family, schedule: Schedule) -> None:
        for game in schedule.games:
            if game.status is GameStatus.SCHEDULED:
                with self._failures.isolate(f"{family.name} forecast"):
                    if game.id not in self._objections:
                        self._objections[game.id] = self._objection(sport, game)
                    for name, forecast in family.forecast(game).items():
                        self.bets[bet_key(game.id, name)] = ListedBet(family, game, name, forecast)

    def _objection(self, sport: Sport, game: Game) -> Reason | None:
        if sport.name not in self.progress or self.progress[sport.name].behind:
            return Reason.CATCHING_UP
        skip = sport.objection(game)
        return skip.reason if skip else None

    def _link(self, sport: Sport, family: Family, schedule: Schedule) -> None:
        if self._exchange_is_down and family.series:
            return
        listings = self._listings(family)
        self._listed.add(family.name)
        contracts = [contract for listing in listings for contract in listing.contracts]
        links = family.link(contracts, schedule) if contracts else {}
        unreadable = {name: skip for listing in listings for name, skip in listing.unreadable.items()}
        self.unlinked |= unreadable
        for contract in contracts:
            link = links[contract.ticker]
            if isinstance(link, Skip):
                self.unlinked[contract.event] = link
                continue
            key = bet_key(link.game, link.bet)
            if key not in self.bets:
                self.bets[key] = ListedBet(family, self.games[link.game], link.bet, Skip(Reason.NO_FORECAST))
            self.bets[key].links.append((contract, link))
        if family is sport.families[0]:
            with self._failures.isolate(f"{sport.name} schedule"):
                check_listing(sport.name, schedule, contracts, links, unreadable, self._clock.now())

    def _listings(self, family: Family) -> list[Listing]:
        """Listings that may be reused are renewed a few at a time, oldest first, to spare the rate limit."""
        if not (family.relist and family.series):
            return [self._listing(series) for series in family.series]
        stored, now = Document(f"listings/{family.name}", dict[str, _Listed]), self._clock.now()
        known = stored.get(self._database) or {}
        stale = [s for s in family.series if s in known and not is_recent(known[s].at, now, family.relist)]
        due = [s for s in family.series if s not in known] + sorted(stale, key=lambda s: known[s].at)
        for series in due[:RELISTED_IN_A_TICK]:
            known[series] = _Listed(now, self._listing(series))
        if due:
            stored.put(self._database, known)
        return [known[series].listing for series in family.series if series in known]

    def _listing(self, series: str) -> Listing:
        try:
            listing = self._venue.listing(series)
        except (Unreachable, OutOfTime):
            self._exchange_is_down = True
            raise
        except Refused as refusal:
            # Once another series has been listed, the address is right and this series does not exist.
            if refusal.status != 404 or not self._listed:
                raise
            return Listing([], {})
        if len(listing.contracts) + len(listing.unreadable) > MOST_IN_A_SERIES:
            raise Malformed(f"Kalshi lists over {MOST_IN_A_SERIES:,} markets in {series}")
        return listing

    def _fetch_books(self) -> None:
        """Up to the start, not just the entry cut-off, because the close is taken from them."""
        now, by_shard = self._clock.now(), defaultdict(list)
        for bet in self.bets.values():
            if bet.game.status is GameStatus.SCHEDULED and (
                now <= bet.game.start or not bet.game.start_known
            ):
                for contract, _ in bet.links:
                    by_shard[contract.shard].append(contract.ticker)
        if not by_shard:
            return
        trading = self._venue.trading_shards()
        for shard in by_shard.keys() - trading:
            self.books |= dict.fromkeys(by_shard.pop(shard), Skip(Reason.PAUSED))
        fetched = self._venue.books([ticker for tickers in by_shard.values() for ticker in tickers])
        self.books |= fetched
        if fetched and all(isinstance(book, Skip) for book in fetched.values()):
            first = next(book for book in fetched.values() if isinstance(book, Skip))
            raise FeedError(first.detail or first.reason.words)
