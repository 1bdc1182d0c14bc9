"""`trader data import games`: results, with any files of their starters and plate appearances."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import asdict, replace

from db.database import Database
from sports.baseball.records import FinishedGame, PlateAppearance
from trader.baseball.research.game_rows import AppearanceRow, GameRow, StarterRow, game_row
from trader.baseball.research.imported_games import FILE_IDS, IMPORTED, keep, remove, slot
from trader.baseball.research.redating import former_slots, refuse_doubles
from trader.research.importing import distinct, some, summary
from wire.clock import SystemClock, eastern_day
from wire.errors import BadInput
from wire.parquet import read_as_csv
from wire.table import closest_layout, parse_table, read_text

_Side = tuple[str, str]
"""A file's id for a game, and `away` or `home`."""


def read(database: Database, paths: Sequence[Path]) -> str:
    rows: list[GameRow] = []
    starters: list[StarterRow] = []
    turns: dict[_Side, dict[int, PlateAppearance]] = defaultdict(dict)
    for path in paths:
        text = read_as_csv(path) if path.suffix.lower() == ".parquet" else read_text(path)
        layout = closest_layout(text, (GameRow, StarterRow, AppearanceRow))
        if layout is GameRow:
            rows += some(parse_table(text, str(path), GameRow), path)
        elif layout is StarterRow:
            starters += some(parse_table(text, str(path), StarterRow), path)
        else:
            _gather(parse_table(text, str(path), AppearanceRow), turns)
    named: dict[_Side, StarterRow] = distinct(starters, lambda row: (row.game_id, row.side))
    _check(rows, [*named, *turns])
    by_slot = _by_slot(_with_starters(row, named) for row in rows if row.played and not row.exhibition)
    stored, moved = _store(database, by_slot, turns)
    left_out = {
        "with no final score": sum(not row.played for row in rows),
        "of exhibitions": sum(row.played and row.exhibition for row in rows),
        "of games that Retrosheet or MLB has given": len(by_slot) - len(stored),
    }
    unnamed = sum(not (game.matchup.away.starter and game.matchup.home.starter) for game in stored)
    lacking = f" A starter is missing from {unnamed:,} games." if unnamed else ""
    redated = f" Corrected the date or number of {moved:,} games." if moved else ""
    return summary(len(stored), "games, for research only", left_out) + redated + lacking


def _store(
    database: Database, rows: Mapping[str, GameRow], turns: Mapping[_Side, Mapping[int, PlateAppearance]]
) -> tuple[list[FinishedGame], int]:
    """The games that were stored, and how many had been held under another slot."""
    held, held_ids = IMPORTED.items(database), FILE_IDS.get(database) or {}
    bare = {key: row.game((), ()) for key, row in rows.items()}
    ids = {key: row.game_id for key, row in rows.items() if row.game_id}
    former = former_slots(bare, ids, held, held_ids)
    moved = {key: held[old] for key, old in former.items()}
    vacated = {old: held[old] for old in former.values()}
    held = {key: game for key, game in held.items() if key not in vacated} | moved
    # An id that is made from the date changes with it, and so does not tell two games apart.
    ids = {key: name for key, name in ids.items() if name != bare[key].id}
    refuse_doubles(bare, ids, held, held_ids)
    remove(database, vacated)
    games = [_completed(row, turns, held.get(key)) for key, row in rows.items()]
    return keep(database, games, ids), len(moved)


def _gather(rows: Iterable[AppearanceRow], turns: dict[_Side, dict[int, PlateAppearance]]) -> None:
    for row in rows:
        turn = row.appearance()
        if turns[row.game_id, row.side].setdefault(row.turn, turn) != turn:
            raise BadInput(f"Two rows for {row.side} turn {row.turn} of {row.game_id} disagree. Keep one.")


def _check(rows: Sequence[GameRow], sides: Iterable[_Side]) -> None:
    if not rows:
        raise BadInput("No file has a game. Give one with date, away, home, away_runs and home_runs.")
    ids, today = {row.game_id for row in rows}, eastern_day(SystemClock().now())
    for game_id, _ in sides:
        if game_id not in ids:
            raise BadInput(
                f"A starter or plate appearance is of game {game_id[:60]!r}, which is no game's game_id. "
                "Import the file of its game in the same command."
            )
    for row in rows:
        if row.played and (row.ended or row.date) > today:
            raise BadInput(
                f"{row.away} at {row.home} has a score on {row.ended or row.date}, which is yet to come."
            )
    distinct((row for row in rows if row.played and row.game_id), lambda row: f"game {row.game_id[:60]}")


def _by_slot(rows: Iterable[GameRow]) -> dict[str, GameRow]:
    try:
        return distinct(rows, lambda row: slot(row.date, row.away, row.home, row.game_number))
    except BadInput as clash:
        raise BadInput(f"{clash} If they are a doubleheader, give them a game_number of 1 and 2.") from None


def _with_starters(row: GameRow, named: Mapping[_Side, StarterRow]) -> GameRow:
    for side in ("away", "home"):
        if line := named.get((row.game_id, side)):
            if getattr(row, f"{side}_starter") not in (None, line.starter):
                raise BadInput(f"The files name two {side} starters for game {row.game_id[:60]}. Keep one.")
            row = replace(row, **{f"{side}_starter": line.starter})
    return row


def _completed(
    row: GameRow, turns: Mapping[_Side, Mapping[int, PlateAppearance]], held: FinishedGame | None
) -> FinishedGame:
    """What the files leave unsaid stays as an earlier import had it."""
    away, home = (
        tuple(turn for _, turn in sorted(turns.get((row.game_id, side), {}).items()))
        for side in ("away", "home")
    )
    if held and held.matchup.home.club == row.home:
        said = {name: cell for name, cell in asdict(row).items() if cell not in (None, "")}
        if held.matchup.day != row.date:
            said.setdefault("ended", None)
        row = replace(game_row(held), **said)
        away, home = max(away, held.away.appearances, key=len), max(home, held.home.appearances, key=len)
    return row.game(away, home)
