"""What the game logs have to say: scores, days, franchises and the greatest games."""

from collections import defaultdict
from datetime import date

import polars as pl
from msgspec import Struct

from almanac.edition import Edition, Game, as_games
from almanac.franchises import club_name, franchise_name
from almanac.logs import REGULAR

LISTED = 25
"""How many of the greatest games are shown."""
_AWAY, _HOME = pl.col("away_runs"), pl.col("home_runs")
WINNING, LOSING = pl.max_horizontal(_AWAY, _HOME), pl.min_horizontal(_AWAY, _HOME)
_FULL_LENGTH = 51
"""Outs. A game that the rain ended early can be tense throughout for no better reason."""


class Score(Struct, frozen=True):
    winner: int
    loser: int
    count: int
    first: date
    latest: date
    first_game: str
    latest_game: str


class Greatest(Struct, frozen=True):
    comebacks: list[Game]
    deficits: list[Game]
    tensest: list[Game]


class Oddity(Struct, frozen=True):
    game: Game
    kind: str
    number: int
    """The play that completed it."""
    inning: int
    side: str
    who: str


class Season(Struct, frozen=True):
    year: int
    name: str
    won: int
    lost: int
    tied: int
    scored: int
    allowed: int
    pennant: bool
    """It played in the World Series."""
    champion: bool


class Franchise(Struct, frozen=True):
    code: str
    name: str
    seasons: list[Season]

    def total(self, figure: str) -> int:
        return sum(getattr(season, figure) for season in self.seasons)


def scorigami(regular: pl.DataFrame) -> list[Score]:
    """Every final score, ties too, in order of the winner's runs and then the loser's."""
    day, game = pl.col("date"), pl.col("id")
    scores = regular.group_by(winner=WINNING, loser=LOSING).agg(
        count=pl.len(), first=day.first(), latest=day.last(), first_game=game.first(), latest_game=game.last()
    )
    return [Score(*row) for row in scores.sort("winner", "loser").iter_rows()]


def greatest(games: pl.DataFrame, count: int = LISTED) -> Greatest:
    def best(among: pl.Expr, *by: pl.Expr) -> list[Game]:
        order = [*by, pl.col("index")]  # The earliest of equals comes first.
        rows = games.lazy().with_row_index().filter(among).bottom_k(count, by=order).sort(order)
        return as_games(games[rows.select("index").collect().to_series()])

    low, deficit, tension = pl.col("low"), pl.col("deficit"), pl.col("tension")
    return Greatest(
        comebacks=best(low < 0.5, low),
        deficits=best(deficit > 0, -deficit),
        tensest=best(tension.is_not_null() & (pl.col("outs") >= _FULL_LENGTH), -tension),
    )


def oddities(edition: Edition, games: pl.DataFrame) -> list[Oddity]:
    """Those of these games, the latest first."""
    among = games.filter(pl.col("id").is_in(edition.oddities["game"].implode()))
    rows = edition.oddities.join(among, left_on="game", right_on="id", coalesce=False)
    rows = rows.sort("date", "id", "number", "kind", descending=True)
    return [
        Oddity(game, kind, number, inning, ("away", "home")[side], who)
        for game, (kind, number, inning, side, who) in zip(
            as_games(rows), rows.select("kind", "number", "inning", "side", "who").iter_rows(), strict=True
        )
    ]


def of_franchise(games: pl.DataFrame, franchise: str) -> pl.DataFrame:
    return games.filter((pl.col("away_franchise") == franchise) | (pl.col("home_franchise") == franchise))


def franchises(games: pl.DataFrame, only: str | None = None) -> list[Franchise]:
    """In order of name. A season's record leaves out the postseason, and counts forfeits as awarded."""
    sides = pl.concat(
        games.lazy().select(
            "year",
            "round",
            "date",
            franchise=f"{side}_franchise",
            club=side,
            won=pl.col("winner").eq_missing(side),
            lost=pl.col("winner").eq_missing(other),
            scored=pl.col(f"{side}_runs").cast(pl.Int32),
            allowed=pl.col(f"{other}_runs").cast(pl.Int32),
        )
        for side, other in (("away", "home"), ("home", "away"))
    )
    sides = sides.filter(franchise=only) if only else sides
    keys = "franchise", "year"
    series = sides.filter(round="ws").group_by(keys).agg(champion=pl.col("won").sum() > pl.col("lost").sum())
    records = (
        sides.filter(round=REGULAR)
        .group_by(keys)
        .agg(pl.col("club").first(), pl.len(), pl.col("won", "lost", "scored", "allowed").sum())
        .join(series, keys, "left")
        .sort(keys)
    )
    found: dict[str, list[Season]] = defaultdict(list)
    for code, year, club, played, won, lost, scored, allowed, champion in records.collect().iter_rows():
        record = won, lost, played - won - lost, scored, allowed
        found[code].append(Season(year, club_name(club, year), *record, champion is not None, bool(champion)))
    named = (Franchise(code, franchise_name(code), seasons) for code, seasons in found.items())
    return sorted(named, key=lambda franchise: franchise.name)
