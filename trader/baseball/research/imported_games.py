"""Games from a user's files. They are kept apart from the publishers', so that no tick ever reads one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from db.archive import Collection
from db.database import Database
from db.state import Document
from sports.baseball.records import FinishedGame
from trader.baseball.archive import GAMES, SEASONS

IMPORTED = Collection("baseball/imported_games", FinishedGame)
"""Keyed by `slot`."""
FILE_IDS = Document("baseball/imported_game_ids", dict[str, str])
"""By `slot`, the id that a user's file gave the game."""
LONGEST_SUSPENSION = timedelta(days=200)

_Score = frozenset[tuple[str, int]]

_DAY = timedelta(days=1)


def slot(day: date, away: str, home: str, number: int) -> str:
    """What every source agrees on. A lone game may be numbered 0 or 1, and a moved one may change hosts."""
    return f"{' and '.join(sorted((away, home)))} on {day}" + (f", game {number}" if number > 1 else "")


def slot_of(game: FinishedGame) -> str:
    matchup = game.matchup
    return slot(matchup.day, matchup.away.club, matchup.home.club, matchup.number)


def keep(
    database: Database, games: Sequence[FinishedGame], file_ids: Mapping[str, str]
) -> list[FinishedGame]:
    """Store those that no publisher has given, and return them."""
    new = _unpublished(database, games)
    IMPORTED.put(database, ((slot_of(game), game.ended, game) for game in new))
    named = {key: file_ids[key] for key in map(slot_of, new) if key in file_ids}
    FILE_IDS.put(database, (FILE_IDS.get(database) or {}) | named)
    return new


def remove(database: Database, games: Mapping[str, FinishedGame]) -> None:
    """`games` are by slot."""
    IMPORTED.revise(database, games, [])
    file_ids = FILE_IDS.get(database) or {}
    FILE_IDS.put(database, {key: name for key, name in file_ids.items() if key not in games})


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
    published = GAMES.read(database, min(days) - _DAY, max(days) + LONGEST_SUSPENSION)
    ours = {(slot_of(game), score_of(game)) for game in games}
    taken = set(map(slot_of, published))
    unclaimed: dict[_Score, set[date]] = defaultdict(set)
    for game in published:
        if (slot_of(game), score_of(game)) not in ours:
            unclaimed[score_of(game)] |= {game.matchup.day, game.matchup.day + _DAY, game.ended}
    return [
        game
        for game in games
        if slot_of(game) not in taken and game.matchup.day not in unclaimed[score_of(game)]
    ]


def score_of(game: FinishedGame) -> _Score:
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
