"""The steps of a tick that read the leagues' feeds and the exchange's markets. They trade nothing."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from msgspec.structs import replace

from db.database import Database
from db.state import Document
from markets.book import Book
from markets.broker import Listing, Venue
from markets.contract import Contract, Link
from markets.skips import Reason, Skip
from sports.game import Contest, GameStatus
from strategy.accounting.position import Order, Position
from strategy.rule.opportunity import bet_key
from trader.engine.coverage import MissingResults, check_listing, check_schedule
from trader.engine.failures import Failures
from trader.engine.listings import Lister
from trader.engine.market_data import ListedBet, MarketData, Schedules, UserFamily
from trader.engine.user_bets import with_user_bets
from trader.plugins.contracts import Family, Progress, Schedule, Sport
from trader.plugins.user_models import ModelSource
from wire.clock import Clock, eastern_day
from wire.errors import FeedError

_BEGUN = Document("begun", dict[str, date])
"""The games of today and yesterday that have been seen under way, each with the date that it then had."""


@dataclass(frozen=True)
class Fetcher:
    sports: Sequence[Sport]
    venue: Venue
    database: Database
    clock: Clock
    failures: Failures
    model_sources: Sequence[ModelSource]

    def schedules(self) -> Schedules:
        begun = _BEGUN.get(self.database) or {}
        by_sport = {}
        for sport in self.sports:
            with self.failures.isolate(f"{sport.name} schedule"):
                schedule = sport.schedule()
                games = [
                    replace(game, status=GameStatus.STARTED)
                    if game.status is GameStatus.SCHEDULED and game.id in begun
                    else game
                    for game in schedule.games
                ]
                by_sport[sport.name] = dataclasses.replace(schedule, games=games)
                check_schedule(sport.name, schedule)
        return Schedules([sport.name for sport in self.sports], by_sport)

    def remember_begun(self, schedules: Schedules) -> None:
        """So that a stale schedule cannot make a game in play one to come. Needs the lock."""
        under_way = (GameStatus.STARTED, GameStatus.FINAL)
        seen = {game.id: game.day for game in schedules.contests.values() if game.status in under_way}
        stored = _BEGUN.get(self.database) or {}
        yesterday = eastern_day(self.clock.now()) - timedelta(days=1)
        begun = {game: day for game, day in (seen | stored).items() if day >= yesterday}
        if begun != stored:
            _BEGUN.put(self.database, begun)

    def advance_ratings(self, schedules: Mapping[str, Schedule], until: datetime) -> dict[str, Progress]:
        """Of the sports whose `schedules` are given. Returns how far each has got."""
        progress = {}
        for sport in self.sports:
            if sport.name in schedules:
                with self.failures.isolate(f"{sport.name} ratings"):
                    progress[sport.name] = sport.advance(schedules[sport.name], until)
                    if lacking := progress[sport.name].lacking:
                        raise MissingResults(lacking)
        return progress

    def markets(
        self,
        schedules: Schedules,
        progress: Mapping[str, Progress],
        resting: Iterable[tuple[Position, Order]],
        users: Sequence[UserFamily],
        *,
        remember: bool = False,
    ) -> MarketData:
        """Forecast every game to come, link the contracts, and fetch books less our `resting` orders.

        Only a tick may `remember` the starts that the users give, since a shell may be trying a draft.
        """
        lister = Lister(self.venue, self.database, self.clock)
        bets: dict[str, ListedBet] = {}
        unlinked = dict(schedules.unreadable)
        objections: dict[str, Reason | None] = {}
        listed = set()
        for sport in self.sports:
            if (schedule := schedules.by_sport.get(sport.name)) is None:
                continue
            objections |= self._objections(sport, schedule, progress.get(sport.name))
            # An empty schedule is believed only if the exchange lists no game either.
            for family in sport.families if schedule.contests else sport.families[:1]:
                bets |= self._forecasts(family, schedule)
                with self.failures.isolate(f"{family.name} contracts"):
                    if (listing := lister.contracts(family)) is not None:
                        listed.add(family.name)
                        links = self._links(sport, family, schedule, listing)
                        unlinked |= listing.unreadable
                        unlinked |= {c.event: link for c, link in links if isinstance(link, Skip)}
                        bets |= _with_contracts(bets, family, schedules.contests, links)
        market = MarketData(schedules, unlinked, bets, {}, objections, listed)
        market = with_user_bets(
            market, users, self.sports, lister, self.database, self.clock, self.failures, remember
        )
        # Last, so that no slow model makes them stale.
        books = self._books(market.bets.values())
        for position, order in resting:
            if isinstance(book := books.get(position.ticker), Book):
                books[position.ticker] = book.without(position.side, {order.price: order.pending})
        return dataclasses.replace(market, books=books)

    def _objections(
        self, sport: Sport, schedule: Schedule, progress: Progress | None
    ) -> dict[str, Reason | None]:
        coming = [game for game in schedule.contests if game.status is GameStatus.SCHEDULED]
        if progress is None or progress.behind:
            return {game.id: Reason.CATCHING_UP for game in coming}
        objections = {}
        for game in coming:
            with self.failures.isolate(f"{sport.families[0].name} forecast"):
                skip = sport.objection(game)
                objections[game.id] = skip.reason if skip else None
        return objections

    def _forecasts(self, family: Family, schedule: Schedule) -> dict[str, ListedBet]:
        bets = {}
        for game in schedule.contests:
            if game.status is GameStatus.SCHEDULED:
                with self.failures.isolate(f"{family.name} forecast"):
                    for name, forecast in family.forecast(game).items():
                        bets[bet_key(game.id, name)] = ListedBet(family, game, name, forecast)
        return bets

    def _links(
        self, sport: Sport, family: Family, schedule: Schedule, listing: Listing
    ) -> list[tuple[Contract, Link | Skip]]:
        links = family.link(listing.contracts, schedule) if listing.contracts else {}
        if family is sport.families[0]:
            with self.failures.isolate(f"{sport.name} schedule"):
                check_listing(
                    sport.name, schedule, listing.contracts, links, listing.unreadable, self.clock.now()
                )
        return [(contract, links[contract.ticker]) for contract in listing.contracts]

    def _books(self, bets: Iterable[ListedBet]) -> dict[str, Book | Skip]:
        """Up to the start, not just the entry cut-off, because the close is taken from them."""
        now = self.clock.now()
        by_shard = defaultdict(list)
        for bet in bets:
            if bet.game.status is GameStatus.SCHEDULED and (
                now <= bet.game.start or not bet.game.start_known
            ):
                for contract, _ in bet.links:
                    by_shard[contract.shard].append(contract.ticker)
        books: dict[str, Book | Skip] = {}
        if not by_shard:
            return books
        with self.failures.isolate("books"):
            for shard in by_shard.keys() - self.venue.trading_shards():
                books |= dict.fromkeys(by_shard.pop(shard), Skip(Reason.PAUSED))
            fetched = self.venue.books([ticker for tickers in by_shard.values() for ticker in tickers])
            books |= fetched
            skips = [book for book in fetched.values() if isinstance(book, Skip)]
            if skips and len(skips) == len(fetched):
                raise FeedError(skips[0].detail or skips[0].reason.words)
        return books


def _with_contracts(
    bets: Mapping[str, ListedBet],
    family: Family,
    games: Mapping[str, Contest],
    links: Iterable[tuple[Contract, Link | Skip]],
) -> dict[str, ListedBet]:
    """The bets that these contracts are on, each with its own. Some may have no forecast."""
    linked: dict[str, ListedBet] = {}
    for contract, link in links:
        if isinstance(link, Link):
            key = bet_key(link.game, link.bet)
            if key not in linked:
                bet = bets.get(key) or ListedBet(family, games[link.game], link.bet, Skip(Reason.NO_FORECAST))
                linked[key] = dataclasses.replace(bet, links=list(bet.links))
            linked[key].links.append((contract, link))
    return linked
