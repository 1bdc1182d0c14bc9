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
    """Each published game takes the place of the one in its slot, and of the earliest that looks like it."""
    covered = SEASONS.get(database) or {}
    games = [game for game in games if game.matchup.day > covered.get(game.matchup.day.year, date.min)]
    if not games:
        return []
    days = [game.matchup.day for game in games]
    published = GAMES.read(database, min(days) - _DAY, max(days) + LONGEST_SUSPENSION)
    taken = set(map(slot_of, published))
    published_days = {game.matchup.day for game in published}

    def looks_like(game: FinishedGame, given: FinishedGame) -> bool:
        """Clubs repeat scores, even with the same starters. So a far date must be one that is published."""
        day = game.matchup.day
        if day in published_days:
            return is_near(game, given) or same_starters(game, given)
        return is_near(game, given) and day >= given.matchup.day

    unclaimed: dict[_Score, list[FinishedGame]] = defaultdict(list)
    for game in games:
        unclaimed[score_of(game)].append(game)
    for given in published:
        ours = unclaimed[score_of(given)]
        if alike := [game for game in ours if looks_like(game, given)]:
            first = min(alike, key=lambda game: (game.matchup.day, slot_of(game) != slot_of(given)))
            ours.remove(first)
            taken.add(slot_of(first))
    return [game for game in games if slot_of(game) not in taken]


def is_near(game: FinishedGame, other: FinishedGame) -> bool:
    """A file may date a game in another zone, or by the day that it was resumed."""
    return any(abs(game.matchup.day - day) <= _DAY for day in (other.matchup.day, other.ended))


def same_starters(game: FinishedGame, other: FinishedGame) -> bool:
    """In one season."""
    ours, theirs = ({each.matchup.away.starter, each.matchup.home.starter} for each in (game, other))
    return ours == theirs and None not in ours and game.ended.year == other.ended.year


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
