"""The public requests of a tick: schedules, contracts and books, and how many of them fit together."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import timedelta
from functools import partial

from markets.broker import Listing
from markets.contract import Contract, Link
from markets.skips import Reason, Skip
from sports.game import Game, GameStatus
from trader.engine.coverage import MissingGames, check_listing, check_schedule
from trader.engine.daemon import Daemon
from trader.engine.other_prices import polymarket_prices
from trader.findings import Finding, Health, Outcome, Timed, counted
from trader.plugins import registry
from trader.plugins.contracts import Family, Schedule, Sport
from wire.errors import FeedError, Refused

LISTED_BY = timedelta(days=1)
"""Kalshi lists a game's winner about three days ahead, so by this time there should be a contract."""

_MISREAD = {Reason.UNREADABLE_CONTRACT, Reason.UNKNOWN_TICKER, Reason.UNKNOWN_CLUB, Reason.UNKNOWN_FEE}
_DOUBTFUL = _MISREAD | {Reason.NO_GAME, Reason.NO_SCHEDULE, Reason.AMBIGUOUS}
"""Any other reason, such as a postponement or an unnamed starter, is part of an ordinary day."""
_REPORT = "`trader doctor --capture FILE` saves the replies for a bug report."


class Feeds:
    def __init__(self, daemon: Daemon, timed: Timed) -> None:
        self._daemon, self._timed = daemon, timed
        self.schedules: dict[str, Schedule] = {}
        self._linked: list[str] = []
        """The tickers of games to come."""

    def findings(self, sports: list[Sport]) -> Iterator[Finding]:
        timed = self._timed
        yield (exchange := timed.attempt("Kalshi feed", self._exchange))
        for sport in sports:
            yield timed.attempt("league feeds", partial(self._schedule, sport)).about(sport.name)
            if sport.name in self.schedules:
                yield from self._sources(sport)
            if sport.name in self.schedules and exchange.health is not Health.FAILED:
                yield from self._families(sport)
            else:
                yield Finding("contracts", Health.OFF, "They need Kalshi and the schedule.").about(sport.name)
        yield timed.attempt("books", self._books)
        other = timed.attempt("Polymarket", self._polymarket)
        if other.health is Health.FAILED:
            words = f"{other.words} Its prices are only shown, never traded on."
            other = Finding(other.check, Health.WARNING, words)
        yield other

    def _exchange(self) -> Outcome:
        if not self._daemon.venue.trading_shards():
            return Health.WARNING, "Kalshi answers, but has paused trading. Ticks carry on when it resumes."
        return Health.OK, "Kalshi answers, and is open for trading."

    def _schedule(self, sport: Sport) -> Outcome:
        schedule = self.schedules[sport.name] = sport.schedule()
        check_schedule(sport.name, schedule)
        games = schedule.games
        words = f"The schedule has {counted(len(games), 'game')}, {len(_to_come(schedule))} still to come."
        if schedule.unreadable:
            return Health.WARNING, f"{words} Unread: {_reasons(schedule.unreadable)}. {_REPORT}"
        if not games:
            return Health.OFF, "The feed answers but lists no game, as in the off-season, so none was read."
        return Health.OK, words

    def _sources(self, sport: Sport) -> Iterator[Finding]:
        if sport.name in registry.SOURCES:
            sources = registry.load(registry.SOURCES, sport.name)
            checks = sources(self._daemon.settings, self._daemon.network, self.schedules[sport.name])
            for subject, check in checks.items():
                yield self._timed.attempt("sources", check).about(subject)

    def _families(self, sport: Sport) -> Iterator[Finding]:
        for family in sport.families:
            if family.series:
                check = partial(self._links, sport, family)
                yield self._timed.attempt("contracts", check).about(f"{sport.name} {family.name}")
        if unlisted := [family.name for family in sport.families if not family.series]:
            words = f"Ticks are not looking for contracts on {', '.join(unlisted)} at present."
            yield Finding("contracts", Health.OFF, words).about(sport.name)

    def _links(self, sport: Sport, family: Family) -> Outcome:
        schedule, listings = self.schedules[sport.name], [self._listing(series) for series in family.series]
        contracts = [contract for listing in listings for contract in listing.contracts]
        unreadable = {ticker: skip for listing in listings for ticker, skip in listing.unreadable.items()}
        if not (contracts or unreadable):
            return self._nothing_listed(sport, family)
        links = family.link(contracts, schedule) if contracts else {}
        health, words = self._count(schedule, contracts, links, unreadable)
        if family is sport.families[0]:
            try:
                check_listing(sport.name, schedule, contracts, links, unreadable, self._daemon.clock.now())
            except MissingGames as error:
                health, words = Health.FAILED, f"{words} Ticks would fail. {error}"
        return health, words if health is Health.OK else f"{words} {_REPORT}"

    def _count(
        self,
        schedule: Schedule,
        contracts: list[Contract],
        links: Mapping[str, Link | Skip],
        unreadable: Mapping[str, Skip],
    ) -> Outcome:
        games: dict[str, str] = {}
        skips = dict(unreadable)
        for contract in contracts:
            link = links[contract.ticker]
            if isinstance(link, Skip):
                skips[contract.ticker] = link
            elif contract.fees is None or not contract.fees.known:
                skips[contract.ticker] = Skip(Reason.UNKNOWN_FEE)
            else:
                games[contract.ticker] = link.game
        scheduled = {game.id for game in schedule.contests if game.status is GameStatus.SCHEDULED}
        self._linked += [ticker for ticker, game in games.items() if game in scheduled]
        played = counted(len(set(games.values())), "game")
        words = f"{played}, {len(games)} of {len(games) + len(skips)} contracts linked."
        if skips:
            words += f" Left out: {_reasons(skips)}."
        reasons = {skip.reason for skip in skips.values()}
        if reasons & _MISREAD and not games:
            return Health.FAILED, words
        return Health.WARNING if reasons & _DOUBTFUL else Health.OK, words

    def _listing(self, series: str) -> Listing:
        self._timed.renew()
        try:
            return self._daemon.venue.listing(series)
        except Refused as refusal:
            # Kalshi has answered already, so the address is right and this series does not exist.
            if refusal.status != 404:
                raise
            return Listing([], {})

    def _nothing_listed(self, sport: Sport, family: Family) -> Outcome:
        soon = self._daemon.clock.now() + LISTED_BY
        due = sum(game.start <= soon for game in _to_come(self.schedules[sport.name]))
        if due and family is sport.families[0]:
            return Health.WARNING, (
                f"Kalshi lists no contract in {', '.join(family.series)}, with {counted(due, 'game')} due "
                "within a day. It may have renamed the series."
            )
        return Health.OFF, "Kalshi lists none now, so tickers, fees and links could not be checked."

    def _books(self) -> Outcome:
        venue, tickers = self._daemon.venue, self._linked
        if not tickers:
            return Health.OFF, "No contract is linked to a game to come. Run this again once one is."
        skips = {ticker: book for ticker, book in venue.books(tickers).items() if isinstance(book, Skip)}
        words = f"{len(tickers) - len(skips)} of {len(tickers)} order books were read."
        if skips:
            health = Health.FAILED if len(skips) == len(tickers) else Health.WARNING
            return health, f"{words} Left out: {_reasons(skips)}. {_REPORT}"
        if not venue.lookup(tickers[:1]):
            return Health.FAILED, f"{words} {tickers[0]} could not be looked up, as settling needs. {_REPORT}"
        try:
            venue.trades(tickers[0], self._daemon.clock.now() - timedelta(hours=1))
        except FeedError as error:
            return (
                Health.WARNING,
                f"{words} Resting paper orders will fill too seldom, without trades: {error}",
            )
        return Health.OK, words

    def _polymarket(self) -> Outcome:
        games = [game for schedule in self.schedules.values() for game in schedule.games]
        if found := polymarket_prices(self._daemon.settings, self._daemon.network, games):
            return Health.OK, f"It has prices for {counted(len(found), 'game')}."
        return Health.OFF, "No game of the next few days was found there."


def _to_come(schedule: Schedule) -> list[Game]:
    return [game for game in schedule.games if game.status is GameStatus.SCHEDULED]


def _reasons(skips: Mapping[str, Skip]) -> str:
    """Each reason with its count and an example, the commonest first."""
    examples = {
        skip.reason: name if skip.detail in ("", name) else f"{name}: {skip.detail}"
        for name, skip in skips.items()
    }
    counts = Counter(skip.reason for skip in skips.values()).most_common()
    return "; ".join(
        f"{count} because {reason.words} ({examples[reason][:160]!r})" for reason, count in counts
    )
