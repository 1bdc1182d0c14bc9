"""Past games that MLB's schedule does not account for: rows that cannot be read, and Kalshi's markets."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta

import structlog
from msgspec import Struct
from msgspec.structs import replace

from db.database import Database
from db.state import Document
from markets.contract import Contract
from markets.kalshi.baseball_tickers import read_ticker
from markets.skips import Skip
from sports.baseball.statsapi_schedule import Listing
from sports.game import GameStatus
from wire.clock import eastern_day, is_recent
from wire.errors import FeedError, OutOfTime

log = structlog.get_logger()

_ASK_EVERY = timedelta(hours=1)
_ASK_AGAIN = timedelta(minutes=10)
_OVERLAP = timedelta(days=2)
_SURELY_OVER = timedelta(hours=12)
_MAKE_UP_DAYS = 2
"""Kalshi keeps a postponed game's market open if the game is played within so many days."""


class Claim(Struct, frozen=True, order=True):
    """That two clubs meet on a day."""

    day: date
    clubs: tuple[str, ...]
    """Empty if they are not known."""
    number: int = 0
    played: bool = False

    @classmethod
    def of(cls, contract: Contract) -> "Claim | None":
        ticker = read_ticker(contract.ticker)
        if isinstance(ticker, Skip):
            return None
        code = ticker.game
        return cls(code.day, (code.away, code.home), code.number, contract.settlement in (0, 1))

    def is_explained(self, listing: Listing, now: datetime) -> bool:
        """Whether the listing has this game, or shows why it rightly has none for us."""
        clubs = set(self.clubs)
        meetings = [game for game in listing.fixtures if {game.away, game.home} == clubs]
        own = [game for game in meetings if self.day in (game.day, game.moved_from)]
        if len(own) >= max(1, self.number):
            unfinished = (
                game for game in own if game.status not in (GameStatus.FINAL, GameStatus.CALLED_OFF)
            )
            return not (self.played and any(now > game.start + _SURELY_OVER for game in unfinished))
        if any(known <= clubs for known in listing.others.get(self.day, ())):
            return True
        if any(game.number and 0 < (game.day - self.day).days <= _MAKE_UP_DAYS for game in meetings):
            return True
        # The games that a postseason series did not need are taken off the schedule.
        series_is_over = any(
            last.matchup.postseason and last.status is GameStatus.FINAL and last.day < self.day
            for last in meetings[-1:]
        )
        return series_is_over and not self.played


class _Record(Struct, frozen=True):
    unchecked: frozenset[Claim] = frozenset()
    """Their days have not been listed since they were made."""
    unexplained: frozenset[Claim] = frozenset()
    unreadable: dict[date, int] = {}
    """How many rows, by day."""
    asked: datetime | None = None
    answered: datetime | None = None


_RECORD = Document("baseball/gaps", _Record)


class Gaps:
    """A day with a gap is listed again until it has none."""

    def __init__(self, database: Database, now: datetime, is_covered: Callable[[date], bool]) -> None:
        """A day `is_covered` if its results come from the shipped ratings or from Retrosheet."""
        self._database, self._now, self._is_covered = database, now, is_covered
        self._saved = self._record = _RECORD.get(database) or _Record()

    def save(self) -> None:
        if self._record != self._saved:
            _RECORD.put(self._database, self._record)
            self._saved = self._record

    def ask(self, closing_since: Callable[[datetime], Iterable[Contract]], earliest: datetime) -> bool:
        """Take in the markets of past games, if that is due. A failure here is met again by the pricing."""
        record, now = self._record, self._now
        wait = _ASK_EVERY if record.asked == record.answered else _ASK_AGAIN
        if record.asked and is_recent(record.asked, now, wait):
            return False
        self._record = replace(record, asked=now)
        try:
            contracts = list(closing_since(min(record.answered or earliest, now) - _OVERLAP))
        except (FeedError, OutOfTime) as error:
            log.warning("past markets not listed", error=str(error))
            return False
        # A market that is paid at a price of Kalshi's choosing was for a game that was not played out.
        standing = (each for each in contracts if not each.finalized or each.settlement in (0, 1))
        claims = {claim for claim in map(Claim.of, standing) if claim and self._matters(claim.day)}
        listed = {replace(claim, played=False) for claim in map(Claim.of, contracts) if claim}
        unexplained = record.unexplained - (listed - claims)
        self._record = replace(
            record,
            unchecked=(record.unchecked | claims) - unexplained,
            unexplained=unexplained,
            asked=now,
            answered=now,
        )
        return True

    def note(self, listing: Listing, first: date, last: date) -> None:
        """Take in MLB's listing of these days."""
        record = self._record
        unknown = {
            Claim(game.day, (game.away, game.home), game.number, played=True)
            for game in listing.fixtures
            if game.status is GameStatus.UNKNOWN
        }
        claims = frozenset(
            claim
            for claim in record.unchecked | record.unexplained | unknown
            if self._matters(claim.day) and not claim.is_explained(listing, self._now)
        )
        unchecked = frozenset(claim for claim in claims & record.unchecked if not first <= claim.day <= last)
        unreadable = {day: rows for day, rows in record.unreadable.items() if not first <= day <= last}
        unreadable |= Counter(listing.unreadable_days)
        self._record = replace(
            record,
            unchecked=unchecked,
            unexplained=claims - unchecked,
            unreadable={day: rows for day, rows in unreadable.items() if self._matters(day)},
        )

    def unchecked_days(self) -> set[date]:
        return {claim.day for claim in self._record.unchecked if self._matters(claim.day)}

    def games(self) -> list[Claim]:
        """One for each game whose result is lacking."""
        claims = {replace(claim, played=True) for claim in self._record.unexplained}
        nameless = Counter(self._record.unreadable) - Counter(claim.day for claim in claims)
        found = [*claims, *(Claim(day, ()) for day in nameless.elements())]
        return [claim for claim in found if self._matters(claim.day)]

    def _matters(self, day: date) -> bool:
        return day < eastern_day(self._now) and not self._is_covered(day)
