"""Games from a user's files. They are kept apart from the publishers', so that no tick ever reads one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from db.archive import Collection
from db.database import Database
from sports.baseball.records import FinishedGame
from trader.baseball.archive import GAMES, SEASONS

IMPORTED = Collection("baseball/imported_games", FinishedGame)

_Score = frozenset[tuple[str, int]]

_DAY = timedelta(days=1)
_LONGEST_SUSPENSION = timedelta(days=200)


def slot(day: date, away: str, home: str, number: int) -> str:
    """What every source agrees on. A lone game may be numbered 0 or 1, and a moved one may change hosts."""
    return f"{' and '.join(sorted((away, home)))} on {day}" + (f", game {number}" if number > 1 else "")


def slot_of(game: FinishedGame) -> str:
    matchup = game.matchup
    return slot(matchup.day, matchup.away.club, matchup.home.club, matchup.number)


def keep(database: Database, games: Sequence[FinishedGame]) -> list[FinishedGame]:
    """Store those that no publisher has given, and return them."""
    new = _unpublished(database, games)
    IMPORTED.put(database, ((slot_of(game), game.ended, game) for game in new))
    return new


def standing(database: Database) -> list[FinishedGame]:
    """Those that no publisher has given since they were imported."""
    return _numbered(_unpublished(database, IMPORTED.read(database)), database)


def in_order(published: Iterable[FinishedGame], imported: Iterable[FinishedGame]) -> list[FinishedGame]:
    return sorted([*published, *imported], key=lambda game: (game.ended, game.id))


def _unpublished(database: Database, games: Sequence[FinishedGame]) -> list[FinishedGame]:
    """A file may date a game by UTC, or by the day that it was resumed. Its score then gives it away."""
    covered = SEASONS.get(database) or {}
    games = [game for game in games if game.matchup.day > covered.get(game.matchup.day.year, date.min)]
    if not games:
        return []
    days = [game.matchup.day for game in games]
    published = GAMES.read(database, min(days) - _DAY, max(days) + _LONGEST_SUSPENSION)
    ours = {(slot_of(game), _score(game)) for game in games}
    taken = set(map(slot_of, published))
    unclaimed: dict[_Score, set[date]] = defaultdict(set)
    for game in published:
        if (slot_of(game), _score(game)) not in ours:
            unclaimed[_score(game)] |= {game.matchup.day, game.matchup.day + _DAY, game.ended}
    return [
        game
        for game in games
        if slot_of(game) not in taken and game.matchup.day not in unclaimed[_score(game)]
    ]


def _score(game: FinishedGame) -> _Score:
    return frozenset(((game.matchup.away.club, game.away.runs), (game.matchup.home.club, game.home.runs)))


def _numbered(games: Sequence[FinishedGame], database: Database) -> list[FinishedGame]:
    """As Retrosheet numbers them: 0 for a lone game, and 1 for the first of two."""
    ids = {game.id for game in games} | (GAMES.keys(database, games[0].ended) if games else set())
    numbered = []
    for game in games:
        number = game.matchup.number if game.matchup.number > 1 else int(f"{game.id[:-1]}2" in ids)
        numbered.append(
            replace(game, id=f"{game.id[:-1]}{number}", matchup=replace(game.matchup, number=number))
        )
    return numbered
