"""Which finished games the archive lacks, and getting them: by the season if possible, else one by one."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from itertools import groupby

import structlog
from msgspec import Struct
from msgspec.structs import replace

from db.database import Database
from db.state import Document
from sports.baseball.records import Fixture
from sports.baseball.statsapi import NAME, StatsApi, TurnedAway
from sports.baseball.statsapi_parts import archive_id
from sports.game import Game, GameStatus
from trader.baseball.archive import GAMES, store
from trader.baseball.feeds.gaps import Claim, Gaps
from trader.baseball.feeds.retrosheet_download import RetrosheetDownload, last_complete_season
from wire.clock import Clock, eastern_day, is_recent
from wire.errors import FeedError, Malformed

log = structlog.get_logger()

DAYS_BACK = timedelta(days=3)
"""A day that is this far back is taken to be settled. Later ones are looked at again by every tick."""
FEW = 30
"""Two days of games. While more are missing, the ratings are catching up."""
STRAGGLERS, WRITTEN_OFF = 5, timedelta(days=14)
"""So few results, this old, hardly move a rating. They are still asked for, but hold nothing up."""

_DAY = timedelta(days=1)
_GAME_LENGTH = timedelta(hours=3)
_FAILURES_IN_A_ROW = 3
"""After so many, the fault is the service's and not the games'."""
_EAGER_TRIES = 10
_LATER = timedelta(minutes=30)


class Missing(Struct, frozen=True, omit_defaults=True):
    id: str
    """The one that it will have in the archive."""
    clubs: tuple[str, str]
    start: datetime
    ended: date
    failures: int = 0
    next_try: datetime | None = None

    def overdue(self, now: datetime) -> bool:
        return now > self.start + _GAME_LENGTH + _DAY

    def is_withheld(self, now: datetime) -> bool:
        """Its feed has failed for longer than a passing fault would explain."""
        return self.failures >= (1 if self.overdue(now) else _FAILURES_IN_A_ROW)


class _Record(Struct, frozen=True):
    cutoff: date
    listed: date
    """Every game that ended after `cutoff` and by this day is in the archive, or in `missing`."""
    missing: dict[str, Missing] = {}
    """By gamePk."""
    next_ask: dict[int, datetime] = {}
    """When Retrosheet may be asked for a season again."""
    blank: list[tuple[date, date, datetime]] = []
    """Spans in which MLB listed no game, and when to ask again, since a fault would look the same."""


_RECORD = Document("baseball/backlog", _Record)


class Backlog:
    """Read afresh for each pass. The archive is the truth, so a pass that dies unsaved loses no game."""

    def __init__(
        self, database: Database, clock: Clock, api: StatsApi, seasons: RetrosheetDownload, cutoff: date
    ) -> None:
        self._database, self._clock, self._api, self._seasons = database, clock, api, seasons
        self._cutoff = cutoff
        self._saved = _RECORD.get(database)
        known = self._saved
        # Days that are listed and have not come yet are the work of a wrong clock, so none is trusted.
        if known is None or known.cutoff > cutoff or known.listed > max(cutoff, eastern_day(clock.now())):
            known = _Record(cutoff, cutoff)
        self._next_ask = dict(known.next_ask)
        self.listed = max(known.listed, cutoff)
        self._blank = list(known.blank)
        self.missing = dict(known.missing)
        self._read_archive()
        self.gaps = Gaps(database, clock.now(), self._is_covered)

    def save(self) -> None:
        self.gaps.save()
        record = _Record(
            self._cutoff, self.listed, dict(self.missing), dict(self._next_ask), list(self._blank)
        )
        if record != self._saved:
            _RECORD.put(self._database, record)
            self._saved = record

    def note(self, games: Iterable[Game], first: date, settled: date) -> None:
        """Take in a schedule that is whole from `first`, and in which nothing up to `settled` will change."""
        now = self._clock.now()
        for game in games:
            if isinstance(game, Fixture) and game.status is GameStatus.FINAL and game.start <= now:
                ended = max(game.day, eastern_day(game.start))
                found = Missing(archive_id(game.matchup), (game.away, game.home), game.start, ended)
                known = self.missing.get(game.id)
                if self._lacks(found) and (known is None or known.id != found.id):
                    self.missing[game.id] = found
        if first <= self.listed + _DAY:
            self.listed = max(self.listed, settled)

    def take_seasons(self, until: datetime) -> None:
        """Ask Retrosheet for each complete season that would otherwise take many requests to MLB."""
        now = self._clock.now()
        for year in range((self._cutoff + _DAY).year, last_complete_season(eastern_day(now)) + 1):
            if self._past(until):
                return
            lacking = sum(game.day.year == year for game in self._lacking())
            needed = self.listed < date(year, 9, 25) or lacking > STRAGGLERS
            if not needed or year in self._whole or _must_wait(self._next_ask.get(year), now):
                continue
            self._next_ask[year] = now + _DAY
            self.save()
            try:
                self._seasons.fetch(year)
            except FeedError as error:
                log.warning("season not fetched", year=year, error=str(error))
                self._next_ask[year] = now + _LATER
            self._read_archive()

    def list_days(self, last: date, until: datetime | None = None) -> None:
        """Find the finished games of the days that have not been looked at, a quarter of a year at a time."""
        self._list_blanks_again(until)
        while self.listed < last and not self._past(until):
            first = self.listed + _DAY
            if self._whole.get(first.year, date.min) >= first:
                self.listed = self._whole[first.year]
                continue
            end = min(last, first + 90 * _DAY, date(first.year, 12, 31))
            if not self._list(first, end):
                self._blank.append((first, end, self._clock.now() + _LATER))
            self.save()

    def list_gaps(self, before: date, until: datetime, *, every: bool) -> None:
        """List again the days that are in doubt, a month at a time: `every` one, or those that hold us up."""
        gaps = set(self.gaps.games())
        days = self.gaps.unchecked_days() | {gap.day for gap in (gaps if every else gaps & {*self.awaited()})}
        due = sorted(day for day in days if day < before and day <= self.listed)
        for _, month in groupby(due, lambda day: (day.year, day.month)):
            if self._past(until):
                return
            listed = list(month)
            # The days around show a make-up game, or the end of a series.
            self._list(listed[0] - DAYS_BACK, min(listed[-1] + DAYS_BACK, self.listed))

    def awaited(self) -> list[Claim]:
        """The games whose results the ratings lack, and that trading must wait for."""
        lacking, written_off = sorted(self._lacking()), eastern_day(self._clock.now()) - WRITTEN_OFF
        recent = [game for game in lacking if game.day >= written_off]
        return lacking if len(lacking) - len(recent) > STRAGGLERS else recent

    def withheld(self) -> list[Claim]:
        """Those of them that MLB has been asked for, and should have given by now."""
        now = self._clock.now()
        failing = {Claim(game.ended, game.clubs) for game in self.missing.values() if game.is_withheld(now)}
        late = failing.union(self.gaps.games())
        return [game for game in self.awaited() if game in late]

    def fetch(self, until: datetime | None = None, since: date = date.min) -> Iterator[FeedError | None]:
        """Archive missing games, oldest first but failed ones last, and yield each one's error or None."""
        failures = 0
        for pk, game in sorted(self.missing.items(), key=lambda item: (item[1].failures, item[1].start)):
            now = self._clock.now()
            if failures == _FAILURES_IN_A_ROW or self._past(until):
                return
            if game.ended < since or _must_wait(game.next_try, now):
                continue
            try:
                self._archive(pk, game)
            except TurnedAway:
                raise
            except FeedError as error:
                failures += 1
                wait = None if game.failures < _EAGER_TRIES else now + _LATER
                self.missing[pk] = replace(game, failures=game.failures + 1, next_try=wait)
                yield error
            else:
                failures = 0
                yield None

    def outstanding(self) -> int:
        """How many games trading must wait for: none, if those missing are few, and recent or failing."""
        now, games = self._clock.now(), self.missing.values()
        untried = any(game.overdue(now) and not game.failures for game in games)
        return len(games) if untried or len(games) > FEW else 0

    def _lacking(self) -> list[Claim]:
        return [*(Claim(game.ended, game.clubs) for game in self.missing.values()), *self.gaps.games()]

    def _list_blanks_again(self, until: datetime | None) -> None:
        """Nearly all are truly blank, so a failure here holds up nothing."""
        for first, last, again in list(self._blank):
            if _must_wait(again, self._clock.now()) or self._past(until):
                continue
            try:
                found = self._list(first, last)
            except FeedError as error:
                log.warning("past days not listed again", first=str(first), error=str(error))
                self._blank = [(*blank[:2], self._clock.now() + _LATER) for blank in self._blank]
                return
            self._blank.remove((first, last, again))
            if not found and _is_in_season(first, last) and not self._is_covered(last):
                self._blank.append((first, last, self._clock.now() + _DAY))

    def _list(self, first: date, last: date) -> bool:
        """Whether any game was listed."""
        listing = self._api.schedule(first, last, announced=False)
        for game, fault in listing.unreadable.items():
            log.warning("past game unreadable", game=game, fault=fault)
        self.note(listing.fixtures, first, last)
        self.gaps.note(listing, first, last)
        return bool(listing.fixtures)

    def _archive(self, pk: str, wanted: Missing) -> None:
        game = self._api.game(pk)
        if _slot(game.id) != _slot(wanted.id) or game.matchup.away.club != wanted.clubs[0]:
            raise Malformed(f"{NAME} sent a feed for game {pk} that does not match its schedule")
        store(self._database, [replace(game, id=wanted.id, ended=wanted.ended)])
        self.archived.add(wanted.id)
        self._slots.add(_slot(wanted.id))
        del self.missing[pk]

    def _read_archive(self) -> None:
        self.archived = GAMES.keys(self._database, self._cutoff + _DAY)
        self._slots = set(map(_slot, self.archived))
        self._whole = self._seasons.archived()
        self.missing = {pk: game for pk, game in self.missing.items() if self._lacks(game)}

    def _lacks(self, game: Missing) -> bool:
        return not self._is_covered(game.ended) and _slot(game.id) not in self._slots

    def _is_covered(self, day: date) -> bool:
        return day <= max(self._cutoff, self._whole.get(day.year, date.min))

    def _past(self, until: datetime | None) -> bool:
        return until is not None and self._clock.now() >= until


def _must_wait(until: datetime | None, now: datetime) -> bool:
    """No wait is longer than a day, unless a wrong clock set it."""
    return until is not None and is_recent(until - _DAY, now, _DAY)


def _is_in_season(first: date, last: date) -> bool:
    """Whether the span, which lies within one year, has more days of the season than the All-Star break."""
    return (min(last, date(last.year, 9, 25)) - max(first, date(last.year, 4, 1))).days >= 4


def _slot(game_id: str) -> str:
    """The first game of a doubleheader is renumbered if the second is called off."""
    return game_id[:-1] if game_id[-1] in "01" else game_id
