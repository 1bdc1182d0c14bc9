"""Football's part of the archive. A finished score, once stored, is never changed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from msgspec.structs import asdict, replace

from db.archive import Collection
from db.database import Database
from db.state import Document
from sports.football.names import standard
from sports.football.records import Appearance, Match

POOLS = Document("football/pools", list[str])
APPEARANCES = Collection("football/appearances", Appearance)

_DAY = timedelta(days=1)


def published(pool: str) -> Collection[Match]:
    """From football-data or the international results."""
    return Collection(f"football/published/{pool}", Match)


def reported(pool: str) -> Collection[Match]:
    """From the schedule, under its game ids. They stand in until the publisher has the match."""
    return Collection(f"football/reported/{pool}", Match)


class Stored(NamedTuple):
    matches: int
    pools: list[str]
    disputed: list[str]
    """Matches whose stored score differs, and was kept."""

    def __str__(self) -> str:
        text = f"{self.matches:,} matches"
        if self.disputed:
            text += f" (kept the earlier score of {len(self.disputed)} that differ, first {self.disputed[0]})"
        return text


def store(database: Database, matches: Iterable[Match]) -> Stored:
    """A match that is stored already gains what is new of it, and loses nothing."""
    by_pool, ids, disputed = defaultdict(list), set(), []
    for match in matches:
        by_pool[match.pool].append(match)
        ids.add(match.id)
    with database.writing():
        for pool, given in by_pool.items():
            days = [match.day for match in given]
            known = {match.id: match for match in published(pool).read(database, min(days), max(days))}
            changed = {}
            for match in given:
                old = known.get(match.id)
                if old and old.goals != match.goals:
                    disputed.append(match.id)
                elif (new := _enriched(old, match) if old else match) != old:
                    known[match.id] = changed[match.id] = new
            published(pool).put(database, ((key, match.day, match) for key, match in changed.items()))
        POOLS.put(database, sorted({*(POOLS.get(database) or ()), *by_pool}))
    return Stored(len(ids), sorted(by_pool), disputed)


def _enriched(old: Match, new: Match) -> Match:
    odds = {(each.market, each.bookmaker, each.closing): each for each in (*old.odds, *new.odds)}
    given = {name: value for name, value in asdict(new).items() if value}
    return replace(old, **(given | {"odds": tuple(odds.values())}))


class Meetings:
    """Finds a match in another source, which may date it a day off or list its sides the other way round."""

    def __init__(self, matches: Iterable[Match]) -> None:
        self._matches = {(match.day, frozenset((match.home, match.away))): match for match in matches}

    def find(self, day: date, home: str, away: str) -> Match | None:
        keys = ((near, frozenset((home, away))) for near in (day, day - _DAY, day + _DAY))
        return next((self._matches[key] for key in keys if key in self._matches), None)


def unpublished(database: Database, pool: str, matches: Iterable[Match], last: date) -> list[Match]:
    """The schedule's results that are not among these published `matches`."""
    meetings = Meetings(matches)
    results = reported(pool).read(database, last=last)
    return [match for match in results if not meetings.find(match.day, match.home, match.away)]


def appearances(database: Database, pool: str, clubs: set[str], last: date) -> Iterator[Appearance]:
    """Those for these clubs, under our names for them."""
    for row in APPEARANCES.read(database, last=last):
        if (club := standard(pool, row.club)) in clubs:
            yield replace(row, club=club)
