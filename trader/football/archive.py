"""Football's part of the archive. The latest word on a match replaces any earlier one."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from db.archive import Collection, Revision
from db.database import Database
from db.state import Document
from sports.football.names import standard
from sports.football.records import Appearance, Match
from trader.football.feeds import editions

POOLS = Document("football/pools", list[str])
APPEARANCES = Collection("football/appearances", Appearance)

BACK = timedelta(days=7)
"""How far back the schedule is read."""

_DAY = timedelta(days=1)


def published(pool: str) -> Collection[Match]:
    """From football-data or the international results."""
    return Collection(f"football/published/{pool}", Match)


def reported(pool: str) -> Collection[Match]:
    """From the schedule, under its game ids. They stand in until the publisher has the match."""
    return Collection(f"football/reported/{pool}", Match)


class Stored(NamedTuple):
    ids: set[str]
    revision: Revision
    respelt: list[str]
    """Unknown names that seem to be of teams that we have. Their matches were left out."""


def store(
    database: Database, pool: str, matches: Sequence[Match], source: str = "", since: date = date.min
) -> Stored:
    """Take in one file's matches. A download, from `source`, replaces all that it gave `since` that day."""
    with database.writing():
        rows = published(pool).read(database)
        both = editions.spelt_alike(pool, [*rows, *(replace(match, source=source) for match in matches)])
        held, given = both[: len(rows)], both[len(rows) :]
        respelt = editions.respellings(pool, given, held, reported(pool).read(database))
        old = {match.id: match for match in held}
        new = {match.id: match for match in given if not (match.home in respelt or match.away in respelt)}
        redatings = editions.Redatings(match for key, match in new.items() if key not in old)

        kept, absent, corrected = dict(new), [], 0
        for match in old.values():
            if successor := new.get(match.id) or redatings.find(match):
                kept[successor.id] = editions.merged(match, successor)
                corrected += (match.day, match.goals) != (successor.day, successor.goals)
            else:
                absent.append(match)
        withdrawn = editions.withdrawn(absent, given, since) if new and not respelt else set()
        kept |= {match.id: match for match in absent if match.id not in withdrawn}

        records = ((key, match.day, match) for key, match in kept.items())
        published(pool).revise(database, {match.id: match for match in rows}, records)
        POOLS.put(database, sorted({*(POOLS.get(database) or ()), pool}))
    return Stored(set(new), Revision(corrected, len(withdrawn)), respelt)


class Meetings:
    """Finds a match in another source, which may date it a day off or list its sides the other way round."""

    def __init__(self, matches: Iterable[Match]) -> None:
        self._matches = {(match.day, frozenset((match.home, match.away))): match for match in matches}

    def find(self, day: date, home: str, away: str) -> Match | None:
        keys = ((near, frozenset((home, away))) for near in (day, day - _DAY, day + _DAY))
        return next((self._matches[key] for key in keys if key in self._matches), None)


def unpublished(database: Database, pool: str, matches: Sequence[Match], last: date) -> list[Match]:
    """The schedule's results that are not among these published `matches`.

    One that the schedule no longer shows, and that the publisher has passed over, is taken to be withdrawn.
    """
    meetings, redatings = Meetings(matches), editions.Redatings(matches)
    first = min(last - BACK, matches[-1].day) if matches else date.min
    results = editions.spelt_alike(pool, reported(pool).read(database, first, last))
    return [
        match
        for match in results
        if not (meetings.find(match.day, match.home, match.away) or redatings.find(match))
    ]


def appearances(database: Database, pool: str, clubs: set[str], last: date) -> Iterator[Appearance]:
    """Those for these clubs, under our names for them."""
    for row in APPEARANCES.read(database, last=last):
        if (club := standard(pool, row.club)) in clubs:
            yield replace(row, club=club)
