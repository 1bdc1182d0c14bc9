"""`trader data export`: the archive's games and plate appearances, as tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from db.database import Database
from sports.baseball.records import FinishedGame
from trader.baseball.archive import GAMES
from trader.baseball.research.game_rows import AppearanceRow, appearance_cells, game_row
from trader.baseball.research.imported_games import in_order, standing
from wire.errors import BadInput
from wire.parquet import write_parquet
from wire.spreadsheet import as_csv

_GAME_COLUMNS: dict[str, type] = {
    "game_id": str,
    "date": date,
    "game_number": int,
    **dict.fromkeys(("away", "home"), str),
    **dict.fromkeys(("away_runs", "home_runs", "away_starter", "home_starter", "park"), int),
    "day_night": str,
    "scheduled_innings": int,
    **dict.fromkeys(("postseason", "home_bats_first"), bool),
    "temperature": int,
    "wind_out": float,
    **dict.fromkeys(("umpire", "away_lineup", "home_lineup"), str),
    "ended": date,
}
_NUMBERS = ("turn", "inning", "batter", "pitcher", "pitches")
_APPEARANCE_COLUMNS = {name: int if name in _NUMBERS else str for name in AppearanceRow.__struct_fields__}


def export(database: Database, games_file: Path, appearances_file: Path, first: date, last: date) -> str:
    """Neither file appears until both are whole."""
    rows: list[Sequence[object]] = []
    imported = standing(database)
    own = {game.id for game in imported}

    def appearances() -> Iterator[list[tuple[object, ...]]]:
        for games in _by_season(database, imported, first, last):
            described = map(game_row, games)
            rows.extend(
                [*(getattr(row, name) for name in _GAME_COLUMNS), row.game_id in own] for row in described
            )
            yield [cells for game in games for cells in appearance_cells(game)]
        if not rows:
            raise BadInput("The archive has no baseball games on those dates. Run `trader data sync`.")

    with TemporaryDirectory(dir=games_file.parent) as scratch, database.reading():
        drafts = {path: Path(scratch, path.name) for path in (games_file, appearances_file)}
        _write(drafts[appearances_file], _APPEARANCE_COLUMNS, appearances())
        _write(drafts[games_file], _GAME_COLUMNS | {"imported": bool}, [rows])
        for path, draft in drafts.items():
            draft.replace(path)
    return f"Wrote {len(rows):,} games to {games_file}, and their plate appearances to {appearances_file}."


def _by_season(
    database: Database, imported: Sequence[FinishedGame], first: date, last: date
) -> Iterator[list[FinishedGame]]:
    years = {int(key[-9:-5]) for key in GAMES.keys(database, first)} | {game.ended.year for game in imported}
    for year in sorted(year for year in years if first.year <= year <= last.year):
        published = GAMES.read(database, max(first, date(year, 1, 1)), date(year, 12, 31))
        games = in_order(published, (game for game in imported if game.ended.year == year))
        yield [game for game in games if first <= game.matchup.day <= last]


def _write(path: Path, columns: Mapping[str, type], batches: Iterable[Sequence[Sequence[object]]]) -> None:
    if path.suffix == ".parquet":
        write_parquet(path, columns, batches)
        return
    header = as_csv(list(columns), ())
    with path.open("wb") as file:
        file.write(header)
        for rows in batches:
            file.write(as_csv(list(columns), rows).removeprefix(header))
