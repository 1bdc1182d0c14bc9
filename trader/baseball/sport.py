"""Major League Baseball, as the tick sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

import structlog

from db.database import Database
from markets.contract import Contract
from markets.kalshi import baseball_futures
from markets.kalshi.baseball import WINNER_SERIES
from markets.kalshi.client import KalshiClient
from markets.kalshi.history import contracts_closing_since
from markets.kalshi.series import kalshi_name
from markets.kalshi.tickers import game_code, game_day
from markets.skips import Reason, Skip
from sports.baseball.statsapi import StatsApi
from sports.baseball.statsapi_schedule import Listing
from sports.game import Contest, Game, GameStatus
from trader.baseball.feeds.backlog import DAYS_BACK, Backlog
from trader.baseball.feeds.corrections import Corrections
from trader.baseball.feeds.gaps import Claim
from trader.baseball.feeds.retrosheet_download import RetrosheetDownload
from trader.baseball.futures import Futures
from trader.baseball.model_states import States
from trader.plugins.contracts import Family, Progress, Schedule
from trader.plugins.registry import load_families
from trader.settings import Settings
from wire.clock import eastern_day
from wire.http import Network

log = structlog.get_logger()

_DAYS_AHEAD = timedelta(days=6)
"""Kalshi lists a game about three days ahead."""


@dataclass(frozen=True, kw_only=True)
class _Schedule(Schedule):
    listing: Listing
    first: date
    last: date
    at: datetime

    def excuses(self, contract: Contract) -> bool:
        day = game_day(game_code(contract.ticker))
        if day and not self.first <= day <= self.last:
            return True
        claim = Claim.of(contract)
        return claim.is_explained(self.listing, self.at) if claim else day in self.listing.others


class Baseball:
    name = "baseball"
    futures_series: Sequence[str] = baseball_futures.SERIES

    def __init__(self, settings: Settings, network: Network, database: Database) -> None:
        self._settings, self._network, self._database = settings, network, database
        self._clock = network.clock
        self._api = StatsApi(network, settings.mlb_base_url)
        self._states = States(database, settings.models)
        self._kalshi = KalshiClient(network, settings.kalshi_url)
        self._corrections = Corrections(database, self._api)
        self._awaited: list[Claim] = []
        self.families: Sequence[Family] = [family(self._states) for family in load_families(self.name)]
        self.futures = next(family for family in self.families if isinstance(family, Futures))

    def schedule(self) -> Schedule:
        now = self._clock.now()
        first, last = eastern_day(now) - DAYS_BACK, eastern_day(now) + _DAYS_AHEAD
        listing = self._api.schedule(first, last)
        seasons = self.futures.seasons(now)
        unreadable = {pk: Skip(Reason.UNREADABLE_GAME, why) for pk, why in listing.unreadable.items()}
        return _Schedule(
            listing.fixtures, unreadable, seasons, listing=listing, first=first, last=last, at=now
        )

    def advance(self, schedule: Schedule, until: datetime) -> Progress:
        if self._clock.now() < until and isinstance(schedule, _Schedule):
            self._corrections.follow(schedule.listing, schedule.first)
        backlog = self._backlog()
        first = eastern_day(self._clock.now()) - DAYS_BACK
        if self._clock.now() < until:
            backlog.take_seasons(until)
            asked = backlog.gaps.ask(self._past_markets, datetime.combine(self._states.cutoff, time(), UTC))
            backlog.list_days(first - timedelta(days=1), until)
            _note(backlog, schedule)
            backlog.list_gaps(first, until, every=asked)
            for error in filter(None, backlog.fetch(until)):
                log.warning("finished game not fetched", error=str(error))
            backlog.save()
            done = len(self._states.advance(backlog.archived, self._clock, until))
        else:
            _note(backlog, schedule)
            done = len(self._states.load())
        coming = (game for game in schedule.games if game.status is GameStatus.SCHEDULED)
        clubs = [club for game in coming for club in (game.away, game.home)]
        self._states.rosters.renew(self._api, clubs, self._clock, until)
        self._awaited = backlog.awaited()
        # Days that are not listed yet hold an unknown number of games, and count as one.
        waiting = backlog.outstanding() + (backlog.listed < first or bool(backlog.gaps.unchecked_days()))
        return Progress(done, len(backlog.archived) + waiting, _describe(backlog.withheld()))

    def objection(self, game: Contest) -> Skip | None:
        clubs = {game.away, game.home} if isinstance(game, Game) else set()
        for lacking in self._awaited:
            if not lacking.clubs or clubs.intersection(lacking.clubs):
                return Skip(Reason.STALE_RATINGS, f"a game of {lacking.day}")
        return None

    def _past_markets(self, since: datetime) -> list[Contract]:
        return contracts_closing_since(self._kalshi, kalshi_name(WINNER_SERIES), since)

    def _backlog(self) -> Backlog:
        seasons = RetrosheetDownload(self._settings, self._network, self._database)
        return Backlog(self._database, self._clock, self._api, seasons, self._states.cutoff)

    def refresh(self) -> None:
        self._corrections.recheck(self._backlog(), self._states.cutoff, eastern_day(self._clock.now()))
        self.futures.refresh(self._api, self._clock.now())


def _note(backlog: Backlog, schedule: Schedule) -> None:
    if isinstance(schedule, _Schedule):
        backlog.note(schedule.games, schedule.first, schedule.first)
        backlog.gaps.note(schedule.listing, schedule.first, schedule.last)


def _describe(withheld: Sequence[Claim]) -> str:
    if not withheld:
        return ""
    first = withheld[0]
    return (
        f"Results that the baseball ratings lack: {len(withheld)}. The first is "
        f"{' at '.join(first.clubs) or 'a game that cannot be read'} on {first.day}. "
        "The clubs that may have played are not traded until MLB gives them."
    )
