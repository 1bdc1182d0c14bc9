"""Retrosheet's game logs, a row for each game. Its guide, `glfields.txt`, numbers the 161 fields from 1."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from almanac.franchises import FRANCHISES
from almanac.store import Store, read_table, write_table
from sports.baseball.retrosheet_zips import unpack
from wire.errors import FeedError, Malformed, Refused, Unreachable
from wire.omissions import LeaveOut, refuse

FIRST_YEAR = 1901
REGULAR = "regular"
OTHER_ROUND = "post"
"""A postseason game that is in no log, and whose file is named like no round."""
ROUNDS = {"ws": "World Series", "lc": "LCS", "dv": "Division Series", "wc": "Wild Card"}
BOX_SCORE = (
    *("at_bats", "hits", "doubles", "triples", "homers", "rbi", "sacrifice_hits", "sacrifice_flies"),
    *("hit_by_pitch", "walks", "intentional_walks", "strikeouts", "stolen_bases", "caught_stealing"),
    *("grounded_into_double_plays", "interference", "left_on_base"),
    *("pitchers", "earned_runs", "team_earned_runs", "wild_pitches", "balks"),
    *("putouts", "assists", "errors", "passed_balls", "double_plays", "triple_plays"),
)
"""Each is a column after `away_` and after `home_`: that club's batting, then its pitching and fielding."""
_FIELDS = {str(number): pl.String for number in range(1, 162)}
_ROW = r'^(?:(?:"[^"]*"|[^",]*),){160}(?:"[^"]*"|[^",]*),*$'
"""Checked first, since a quote that is left open would swallow the rows after it."""


def load_logs(store: Store, *, postseason: bool = False) -> pl.DataFrame:
    """Every game from 1901 in order of date, downloading the seasons that are not yet stored."""
    for year, path in _seasons(store).items():
        if store.wants(path) and (games := _download(store, str(year), REGULAR)) is not None:
            write_table(games, path)
            store.report(f"Game log {year}: {games.height:,} games")
    if not (stored := _stored(store)):
        raise FeedError("Retrosheet has no game logs at RETROSHEET_BASE_URL. Check that setting.")
    return _in_order([*map(read_table, stored), *(_postseason(store) if postseason else ())])


def available_logs(store: Store) -> pl.DataFrame:
    """The regular seasons, or those that are stored if the publisher is down.

    A refresh still fails, and so does a download that is cut off part of the way through.
    """
    stored = _stored(store)
    try:
        return load_logs(store)
    except (Unreachable, Refused) as error:
        if store.refresh or not stored or _stored(store) != stored:
            raise
        store.report(f"{error}\nUsing the stored game logs: {len(stored)} seasons, to {stored[-1].stem}.")
        return _in_order([*map(read_table, stored)])


def _seasons(store: Store) -> dict[int, Path]:
    return {year: store.part("logs", str(year)) for year in range(FIRST_YEAR, store.last_year + 1)}


def _stored(store: Store) -> list[Path]:
    return [path for path in _seasons(store).values() if path.exists()]


def _in_order(logs: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(logs).unique("id", keep="first", maintain_order=True).sort("date", "id")


def _postseason(store: Store) -> Iterator[pl.DataFrame]:
    """A round has one file for all years, so it is fetched every time."""
    for code in ROUNDS:
        path = store.part("logs", code)
        if (games := _download(store, code, code)) is not None:
            write_table(games.filter(pl.col("year") >= FIRST_YEAR), path)
        if path.exists():
            yield read_table(path)


def _download(store: Store, name: str, round_: str) -> pl.DataFrame | None:
    if (archive := store.publisher.get_if_published(f"/gamelogs/gl{name}.zip")) is None:
        return None
    try:
        return read_log(archive, round_, lambda fault: store.report(f"Left out of gl{name}.zip: {fault}"))
    except Malformed as error:
        raise Malformed(f"gl{name}.zip: {error}") from None


def read_log(archive: bytes, round_: str, leave_out: LeaveOut = refuse) -> pl.DataFrame:
    """A count that is not known is null."""
    lines = [
        line for _, text in unpack(archive, r"GL\w+\.TXT$") for line in text.splitlines() if line.strip()
    ]
    written = pl.Series(lines, dtype=pl.String)
    whole = written.filter(written.str.contains(_ROW))
    if whole.is_empty():
        raise Malformed("A Retrosheet game log archive holds no games.")
    fields = pl.read_csv(
        "\n".join(whole).encode(),
        has_header=False,
        schema=_FIELDS,
        truncate_ragged_lines=True,
        extra_columns="ignore",
    )
    games = fields.lazy().select(**_game(round_), **_club("away", 0), **_club("home", 1)).collect()
    games = games.drop_nulls(["id", "date", "away", "home", "away_runs", "home_runs"])
    if games.height < len(lines):
        leave_out(
            f"{len(lines) - games.height:,} of its rows, for want of 161 fields, a date, clubs or a score"
        )
    return games


def runs_by_inning(line: pl.Expr) -> pl.Expr:
    """A line score brackets an inning of ten or more, and has an x for a half that was not played."""
    written = line.str.extract_all(r"\(\d\d\)|\d")
    return written.list.eval(pl.element().str.strip_chars("()").cast(pl.Int8))


def _text(field: int) -> pl.Expr:
    text = pl.col(str(field))
    return pl.when(~text.is_in(["", "(none)"])).then(text)


def _count(field: int, kind: type[pl.DataType] = pl.Int16) -> pl.Expr:
    count = pl.col(str(field)).cast(kind, strict=False)
    return pl.when(count >= 0).then(count)


def _day(text: pl.Expr) -> pl.Expr:
    return text.str.head(8).str.to_date("%Y%m%d", strict=False)


def _game(round_: str) -> dict[str, pl.Expr]:
    attendance = _count(18, pl.Int32)
    return {
        "id": pl.concat_str(_text(7), _text(1), _text(2)),
        "date": _day(_text(1)),
        "year": _day(_text(1)).dt.year().cast(pl.Int16),
        "number": _count(2, pl.Int8),
        "round": pl.lit(round_),
        "outs": _count(12),
        "night": _text(13) == "N",
        "completed": _day(_text(14)),
        "forfeit": _text(15),
        "protest": _text(16),
        "park": _text(17),
        # Nought stands for unknown, and for one half of a doubleheader with a single gate.
        "attendance": pl.when(attendance > 0).then(attendance),
        "minutes": pl.when(_count(19) > 0).then(_count(19)),
        "home_bats_first": _text(160).str.contains("HTBF").fill_null(False),
        "plate_umpire": _text(78),
        "plate_umpire_name": _text(79),
        "first_umpire": _text(80),
        "second_umpire": _text(82),
        "third_umpire": _text(84),
        "winning_pitcher": _text(95),
        "losing_pitcher": _text(97),
    }


def _club(side: str, place: int) -> dict[str, pl.Expr]:
    club, line = _text(4 + 3 * place), _text(20 + place)
    columns = {
        "franchise": club.replace(FRANCHISES),
        "league": _text(5 + 3 * place),
        "game_number": _count(6 + 3 * place),
        "runs": _count(10 + place),
        "line": line,
        "innings": runs_by_inning(line),
        "manager": _text(90 + 2 * place),
        "starter": _text(102 + 2 * place),
        "starter_name": _text(103 + 2 * place),
        **{name: _count(22 + len(BOX_SCORE) * place + at) for at, name in enumerate(BOX_SCORE)},
    }
    return {side: club} | {f"{side}_{name}": column for name, column in columns.items()}
