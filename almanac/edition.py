"""The almanac as it stands: the last build, or else the tables that ship."""

import datetime
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import groupby
from pathlib import Path

import polars as pl
from msgspec import Struct

from almanac.classics import CLASSICS
from almanac.franchises import club_name, nickname
from almanac.logs import REGULAR, ROUNDS
from almanac.store import parts_folder, read_table
from almanac.tables import SHIPPED
from almanac.win_probability import Chain

SHIPPED_PLAYS = "shipped"
"""The `stored_in` of a game whose plays are in the package."""
_WHOLE = 0.99
"""A season with this share of its plays is whole. A game forfeited before it began has none."""


class Game(Struct, frozen=True):
    """A row of `games.parquet`. From `stored_in` on, the fields need play-by-play."""

    id: str
    date: datetime.date
    year: int
    round: str
    away: str
    home: str
    away_franchise: str
    home_franchise: str
    away_runs: int
    home_runs: int
    winner: str | None
    """`away` or `home`. A forfeit overrules the score."""
    forfeit: str | None
    completed: datetime.date | None
    outs: int | None
    home_bats_first: bool
    away_line: str | None
    home_line: str | None
    away_hits: int | None
    home_hits: int | None
    away_errors: int | None
    home_errors: int | None
    park: str | None
    attendance: int | None
    deficit: int | None
    """The most runs that the winner trailed by."""
    stored_in: str | None
    scheduled_innings: int | None
    placed_runner: bool | None
    deduced: bool | None
    tension: float | None
    """The average leverage of its plays."""
    low: float | None
    """The winner's lowest chance."""

    def name(self, side: str) -> str:
        return club_name(getattr(self, side), self.year)

    def nickname(self, side: str) -> str:
        return nickname(getattr(self, side), self.year)

    def runs(self, side: str) -> int:
        return self.home_runs if side == "home" else self.away_runs

    @property
    def ranked(self) -> tuple[str, str]:
        """The side with more runs first, as a newspaper gives a score."""
        return ("home", "away") if self.home_runs > self.away_runs else ("away", "home")

    @property
    def title(self) -> str:
        return ", ".join(f"{self.name(side)} {self.runs(side)}" for side in self.ranked)

    @property
    def occasion(self) -> str:
        """Empty for an ordinary game."""
        if self.round != REGULAR:
            return ROUNDS.get(self.round, "Postseason")
        return "" if self.id[-1] == "0" else f"Game {self.id[-1]} of the day"

    @property
    def innings(self) -> int | None:
        return None if self.outs is None else self.outs // 6 + (self.outs % 6 > 0)


class Coverage(Struct, frozen=True):
    built: bool
    games: int
    logs: str
    """Years, as in "1901-1903, 1910"."""
    seasons: str
    """Those with regular-season plays, and which of them lack many games."""
    postseasons: str
    series: str
    """The years with a World Series."""
    with_plays: int
    replays: int


class Edition:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.games = read_table(folder / "games.parquet")
        self.oddities = read_table(folder / "oddities.parquet")
        self._transitions = read_table(folder / "transitions.parquet")
        self.parks = {
            park: f"{name}, {city}" for park, name, city, _ in read_table(folder / "parks.parquet").rows()
        }
        self.chain = lru_cache(16)(lambda year: Chain(self._transitions, year))

    @cached_property
    def regular(self) -> pl.DataFrame:
        """The regular season's scores."""
        return self.games.select("id", "date", "year", "round", "away_runs", "home_runs").filter(
            round=REGULAR
        )

    @cached_property
    def coverage(self) -> Coverage:
        played = self.games.select("year", "round", "tension").drop_nulls()
        shares = (
            self.games.filter(round=REGULAR)
            .group_by("year")
            .agg(share=pl.col("tension").is_not_null().mean())
        )
        some = shares.filter(pl.col("share") > 0)
        partly = spans(some.filter(pl.col("share") < _WHOLE)["year"])
        return Coverage(
            built=self._folder != SHIPPED,
            games=self.games.height,
            logs=spans(self.regular["year"].unique()),
            seasons=spans(some["year"]) + (partly and f" ({partly} only in part)"),
            postseasons=spans(played.filter(pl.col("round") != REGULAR)["year"].unique()),
            series=spans(self.games.filter(round="ws")["year"].unique()),
            with_plays=played.height,
            replays=self.games["stored_in"].count(),
        )

    def game(self, game_id: str) -> Game | None:
        """A shipped game can be replayed even if the build left its season out."""
        found = as_games(self.games.filter(id=game_id))
        if not (found and found[0].stored_in):
            found = as_games(self._shipped.filter(id=game_id)) or found
        return found[0] if found else None

    @cached_property
    def classics(self) -> list[Game]:
        return list(filter(None, map(self.game, CLASSICS)))

    def rows(self, table: str, game: Game) -> pl.DataFrame:
        """Its `plays` or its `lineups`."""
        folder = SHIPPED if game.stored_in == SHIPPED_PLAYS else self._folder
        return read_table(folder / table / f"{game.stored_in}.parquet", pl.col("game") == game.id)

    @cached_property
    def _shipped(self) -> pl.DataFrame:
        return read_table(SHIPPED / "games.parquet", pl.col("stored_in").is_not_null())


def open_edition(folder: Path) -> Edition:
    """Cheap to call for each page, which is how a running site comes to show a new build."""
    built = parts_folder(folder) / "games.parquet"
    return _opened(built.parent, built.stat().st_mtime_ns) if built.is_file() else _opened(SHIPPED, 0)


@lru_cache(1)
def _opened(folder: Path, written: int) -> Edition:
    return Edition(folder)


def as_games(rows: pl.DataFrame) -> list[Game]:
    return [Game(*row) for row in rows.select(Game.__struct_fields__).iter_rows()]


def spans(years: Iterable[int]) -> str:
    runs = [
        [year for _, year in run] for _, run in groupby(enumerate(sorted(years)), lambda at: at[1] - at[0])
    ]
    return ", ".join(f"{run[0]}\N{EN DASH}{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
