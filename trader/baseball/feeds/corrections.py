"""Keeps the games that came from MLB in step with its schedule, until Retrosheet has their season."""

from collections.abc import Iterable
from datetime import date

import structlog
from msgspec.structs import replace

from db.archive import Revision
from db.database import Database
from sports.baseball.records import FinishedGame, Fixture
from sports.baseball.statsapi import StatsApi, TurnedAway
from sports.baseball.statsapi_schedule import Listing
from sports.game import GameStatus
from trader.baseball.archive import GAMES, SEASONS, revise
from trader.baseball.feeds.backlog import Backlog
from wire.errors import FeedError

log = structlog.get_logger()

_MOST_WITHDRAWN = 3
"""A schedule that lacks more of the archive's games than this has been cut short."""


class Corrections:
    def __init__(self, database: Database, api: StatsApi) -> None:
        self._database, self._api = database, api

    def follow(self, listing: Listing, first: date) -> Revision:
        """Take in a schedule that is whole from `first` to the end of that year, or to today."""
        return self._follow(listing, self._held(first, date(first.year, 12, 31)))

    def recheck(self, backlog: Backlog, cutoff: date, today: date) -> Revision:
        """Ask again for each season after `cutoff`. A game that has a new date joins the backlog."""
        corrected = withdrawn = 0
        for year in range(cutoff.year, today.year + 1):
            first, last = max(cutoff, date(year, 1, 1)), min(today, date(year, 12, 31))
            if held := self._held(first, last):
                listing = self._api.schedule(first, last, announced=False)
                backlog.note(listing.fixtures, first, date.min)
                backlog.save()
                revision = self._follow(listing, held)
                corrected += revision.corrected
                withdrawn += revision.withdrawn
        return Revision(corrected, withdrawn)

    def _held(self, first: date, last: date) -> list[FinishedGame]:
        covered = (SEASONS.get(self._database) or {}).get(first.year, date.min)
        games = GAMES.read(self._database, max(first, covered), last)
        return [game for game in games if game.matchup.day >= first and game.ended > covered]

    def _follow(self, listing: Listing, held: Iterable[FinishedGame]) -> Revision:
        # A stale reply can show a finished game as under way, so that withdraws nothing.
        listed = {
            _meeting(game): game for game in listing.fixtures if game.status is not GameStatus.CALLED_OFF
        }
        old, new, absent = [], [], []
        for game in held:
            if (fixture := listed.get(_meeting(game))) is None:
                absent.append(game)
            elif fixture.runs not in (None, (game.away.runs, game.home.runs)):
                old.append(game)
                new.append(self._fetch_again(game, fixture))
        if listing.fixtures and not listing.unreadable and len(absent) <= _MOST_WITHDRAWN:
            old += absent
        return revise(self._database, old, new) if old else Revision()

    def _fetch_again(self, game: FinishedGame, fixture: Fixture) -> FinishedGame:
        try:
            fetched = self._api.game(fixture.id)
        except TurnedAway:
            raise
        except FeedError as error:
            log.warning("corrected game not fetched", game=fixture.id, error=str(error))
            return game
        return replace(fetched, id=game.id, ended=game.ended) if _meeting(fetched) == _meeting(game) else game


def _meeting(game: FinishedGame | Fixture) -> tuple[date, int, str, str]:
    """The first game of a doubleheader is renumbered if the second is called off."""
    matchup = game.matchup
    return matchup.day, matchup.number or 1, matchup.away.club, matchup.home.club
