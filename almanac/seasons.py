"""One zip of play-by-play as three tables: its games' accounts, their plays and their line-ups."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from almanac.logs import OTHER_ROUND, REGULAR
from sports.baseball.accounts import LINEUP_FIELDS, PLAY_FIELDS, Account, read_accounts
from wire.errors import Malformed
from wire.omissions import LeaveOut

_TEXTS = ("batter", "pitcher", "count", "pitches", "event", "first", "second", "third", "player", "name")
_ROUNDS = {"ws": r"WS\.", "lc": r"LCS\.", "dv": r"LD\w\.", "wc": r"LW\w\."}
"""By the name of a postseason file, such as `2020ALD1.EVE`."""
_PLACED_RUNNER_FROM = 2020


class Season(NamedTuple):
    """In the order that they are stored. A season is complete once it has its accounts."""

    plays: pl.DataFrame
    lineups: pl.DataFrame
    accounts: pl.DataFrame


def read_season(events: bytes, scores: Mapping[str, tuple[int, int]], leave_out: LeaveOut) -> Season:
    """A game whose plays do not add up to its score in the game logs is left out."""
    kept: dict[str, Account] = {}
    for account in read_accounts(events, leave_out):
        if scores.get(account.id, account.score) != account.score:
            away, home = account.score
            leave_out(f"game {account.id}: its plays give {away}-{home}, which is not the game log's score")
        elif account.id not in kept or _deduced(kept[account.id]):
            kept[account.id] = account
    if not kept:
        raise Malformed("A Retrosheet play-by-play archive holds no games that can be read.")
    games = [kept[game] for game in sorted(kept)]
    comments = pl.DataFrame(
        [(game.id, number, text) for game in games for number, text in game.comments.items()],
        {"game": pl.String, "number": pl.Int16, "comment": pl.String},
        orient="row",
    )
    plays = (
        _table({game.id: game.plays for game in games}, PLAY_FIELDS)
        .insert_column(1, pl.int_range(1, pl.len() + 1, dtype=pl.Int16).over("game").alias("number"))
        .join(comments, ["game", "number"], "left", maintain_order="left")
    )
    lineups = _table({game.id: game.lineups for game in games}, LINEUP_FIELDS)
    accounts = pl.DataFrame(list(map(_about, games)), schema_overrides={"year": pl.Int16, "park": pl.String})
    return Season(plays, lineups, accounts)


def _table(rows: Mapping[str, Sequence[tuple[Any, ...]]], fields: Sequence[str]) -> pl.DataFrame:
    """Slicing one flat list is the quickest way that Python has from rows to columns."""
    cells = list(chain.from_iterable(chain.from_iterable(rows.values())))
    games = pl.Series("game", list(chain.from_iterable([game] * len(each) for game, each in rows.items())))
    columns = [
        pl.Series(name, cells[at :: len(fields)], pl.String if name in _TEXTS else pl.Int16)
        for at, name in enumerate(fields)
    ]
    return pl.DataFrame([games.cast(pl.String), *columns])


def _about(account: Account) -> dict[str, object]:
    info, round_ = account.info, _round(account.file)
    # Some postseason files name a base for the placed runner, though the postseason has never had one.
    placed = info.get("tiebreaker", account.day.year >= _PLACED_RUNNER_FROM) and round_ == REGULAR
    innings = info.get("innings", "")
    return {
        "id": account.id,
        "date": account.day,
        "year": account.day.year,
        "round": round_,
        "away": info.get("visteam", ""),
        "home": info.get("hometeam", account.id[:3]),
        "park": info.get("site"),
        "away_runs": account.score[0],
        "home_runs": account.score[1],
        "home_bats_first": account.plays[0][PLAY_FIELDS.index("side")] == 1,
        "scheduled_innings": int(innings) if innings in ("5", "6", "7", "8") else 9,
        "placed_runner": bool(placed),
        "deduced": _deduced(account),
    }


def _round(file: str) -> str:
    if not file.upper().endswith(".EVE"):
        return REGULAR
    return next((code for code, mark in _ROUNDS.items() if re.search(mark, file.upper())), OTHER_ROUND)


def _deduced(account: Account) -> bool:
    """Pieced together from newspapers and the box score."""
    return account.file[-2].upper() == "D"
