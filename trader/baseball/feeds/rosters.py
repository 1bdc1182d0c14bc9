"""Each club's active roster, fetched about daily and kept in the database."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

import structlog
from msgspec import Struct
from msgspec.structs import replace

from db.database import Database
from db.state import Document
from sports.baseball.records import ActiveRoster, Matchup
from wire.clock import Clock, eastern_day, is_recent
from wire.errors import FeedError, OutOfTime

if TYPE_CHECKING:
    from sports.baseball.statsapi import StatsApi

log = structlog.get_logger()

RENEW_AFTER = timedelta(hours=20)
RETRY_AFTER = timedelta(minutes=15)
TRUSTED_FOR = timedelta(hours=48)
"""After that, who has lately played says more than the roster does."""


class _Fetched(Struct, frozen=True):
    at: datetime
    roster: ActiveRoster


class _Stored(Struct):
    fetched: dict[str, _Fetched] = {}
    asked: dict[str, datetime] = {}


_ROSTERS = Document("baseball/rosters", _Stored)


class Rosters:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._trusted: dict[str, ActiveRoster] = {}

    def added_to(self, matchup: Matchup) -> Matchup:
        """As of the last `renew` or `load`."""
        away, home = (
            replace(team, roster=self._trusted.get(team.club)) for team in (matchup.away, matchup.home)
        )
        return replace(matchup, away=away, home=home)

    def renew(self, api: "StatsApi", clubs: Iterable[str], clock: Clock, until: datetime) -> None:
        """Load what is stored, and until then fetch those of these clubs that are due.

        A failure fails nothing else: the club goes on with the roster that it had, or with none.
        """
        from sports.baseball.statsapi import TurnedAway  # A replay loads this module, and no HTTP client.

        stored, now = _ROSTERS.get(self._database) or _Stored(), clock.now()
        asked = dict(stored.asked)
        for club in dict.fromkeys(clubs):
            if clock.now() < until and _is_due(stored, club, now):
                stored.asked[club] = now
                try:
                    stored.fetched[club] = _Fetched(now, api.roster(club, eastern_day(now).year))
                except (FeedError, OutOfTime) as error:
                    log.warning("roster not fetched", club=club, error=str(error))
                    if isinstance(error, TurnedAway):
                        break
        if stored.asked != asked:
            _ROSTERS.put(self._database, stored)
        self._trust(stored, now)

    def load(self, now: datetime) -> None:
        self._trust(_ROSTERS.get(self._database) or _Stored(), now)

    def _trust(self, stored: _Stored, now: datetime) -> None:
        self._trusted = {
            club: last.roster for club, last in stored.fetched.items() if is_recent(last.at, now, TRUSTED_FOR)
        }


def _is_due(stored: _Stored, club: str, now: datetime) -> bool:
    if club in stored.fetched and is_recent(stored.fetched[club].at, now, RENEW_AFTER):
        return False
    return club not in stored.asked or not is_recent(stored.asked[club], now, RETRY_AFTER)
