"""Major League Baseball, as the tick sees it."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

import structlog

from db.database import Database
from markets.skips import Reason, Skip
from sports.baseball.statsapi import StatsApi
from sports.game import Game
from trader.baseball.backlog import DAYS_BACK, Backlog
from trader.baseball.folds import States
from trader.baseball.futures import Futures
from trader.baseball.runs import Spread, Total
from trader.baseball.seasons import Seasons
from trader.baseball.strikeouts import Strikeouts
from trader.baseball.winner import Winner
from trader.settings import Settings
from trader.sport import Family, Progress, Schedule
from wire.clock import eastern_day
from wire.http import Network

log = structlog.get_logger()

FAMILIES: Sequence[Callable[[States], Family]] = (Winner, Total, Spread, Strikeouts)

_DAYS_AHEAD = timedelta(days=6)
"""Kalshi lists a game about three days ahead."""


class Baseball:
    name = "baseball"

    def __init__(self, settings: Settings, network: Network, database: Database) -> None:
        self._settings, self._network, self._database = settings, network, database
        self._clock = network.clock
        self._api = StatsApi(network, settings.mlb_base_url)
        self._states = States(database)
        self._blocked: dict[str, str] = {}
        self.futures = Futures(self._states, database)
        self.families: Sequence[Family] = [*(family(self._states) for family in FAMILIES), self.futures]

    def schedule(self) -> Schedule:
        today = eastern_day(self._clock.now())
        fixtures, unreadable = self._api.schedule(today - DAYS_BACK, today + _DAYS_AHEAD)
        games = [*fixtures, *self.futures.season(self._clock.now())]
        return Schedule(games, {pk: Skip(Reason.UNREADABLE_GAME, why) for pk, why in unreadable.items()})

    def advance(self, schedule: Schedule, until: datetime) -> Progress:
        seasons = Seasons(self._settings, self._network, self._database)
        backlog = Backlog(self._database, self._clock, self._api, seasons, self._states.cutoff)
        first = eastern_day(self._clock.now()) - DAYS_BACK
        if self._clock.now() < until:
            backlog.take_seasons(until)
            backlog.list_days(first - timedelta(days=1), until)
            backlog.note(schedule.games, first, first)
            for error in filter(None, backlog.fetch(until)):
                log.warning("finished game not fetched", error=str(error))
            backlog.save()
            done = len(self._states.advance(backlog.archived, self._clock, until))
        else:
            backlog.note(schedule.games, first, first)
            done = len(self._states.load())
        now = self._clock.now()
        self._blocked = {
            club: pk for pk, game in backlog.missing.items() if game.blocks(now) for club in game.clubs
        }
        # Days that are not listed yet hold an unknown number of games, and count as one.
        waiting = backlog.outstanding() + (backlog.listed < first)
        return Progress(done, len(backlog.archived) + waiting)

    def objection(self, game: Game) -> Skip | None:
        missing = self._blocked.get(game.away) or self._blocked.get(game.home)
        return Skip(Reason.STALE_RATINGS, f"game {missing}") if missing else None

    def refresh(self) -> None:
        self.futures.refresh(self._api, self._clock.now())
