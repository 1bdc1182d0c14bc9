"""Whether results come in runs."""

from collections.abc import Iterator
from functools import cache, partial
from math import comb
from typing import Any

import numpy as np
import polars as pl

from almanac.lab.comparisons import Comparison, Words
from almanac.lab.contrast import DECADE, QUARTER_CENTURY, Contrast, Strata
from almanac.lab.family import Candidate, Family, Tests, chart
from almanac.lab.games import Games
from almanac.lab.grouping import Rows
from almanac.lab.measures import RUNS, WINS

_SEASON = ("franchise", "year")


def scan(games: Games, _: np.random.Generator) -> Iterator[Tests]:
    yield from _momentum(games)
    decided = games.table.filter(pl.col("margin") != 0).select("row", *_SEASON, won=pl.col("margin") > 0)
    streaks = (
        decided.with_columns(streak=pl.col("won").rle_id().over(_SEASON), games=pl.len().over(_SEASON))
        .group_by(*_SEASON, "won", "streak", "games")
        .agg("row", length=pl.len())
        .with_columns(alike=pl.col("length").sum().over(*_SEASON, "won"))
        .sort(*_SEASON, "length", "streak")
        .unique([*_SEASON, "won"], keep="last", maintain_order=True)
    )
    for won, kind in ((True, "winning"), (False, "losing")):
        longest = streaks.filter(won=won)
        p = [chance_of_streak(*each) for each in longest.select("length", "alike", "games").rows()]
        yield Tests(f"Each season's longest {kind} streak", np.array(p), partial(_describe, games, longest))


@cache
def chance_of_streak(length: int, wins: int, games: int) -> float:
    """The share of all orders of a season's results that have `length` wins in a row."""
    losses = games - wins
    orders: int = sum(
        (-1) ** (long - 1) * comb(losses + 1, long) * comb(games - long * length, losses)
        for long in range(1, wins // length + 1)
    )
    return orders / comb(games, wins)


def _momentum(games: Games) -> Iterator[Tests]:
    """Only across a change of opponent: games of one series share two clubs' form, and count twice."""
    changed = pl.col("opponent") != pl.col("opponent").shift().over(_SEASON)
    before = pl.col("margin").shift().over(_SEASON)
    table = games.table.with_columns(after_win=pl.when(changed & (before != 0)).then(before > 0))
    values = np.full_like(games.in_season[:, : max(RUNS, WINS) + 1], np.nan)
    openers = np.flatnonzero(table["after_win"].is_not_null())
    values[openers] = games.in_season[openers, : values.shape[1]]
    # A club's own season includes the win before, which leaves one fewer for the game after.
    previous = table.select(pl.col("row").shift().over(_SEASON)).to_series().gather(openers).to_numpy()
    others = table.select(pl.len().over(_SEASON) - 1).to_series().gather(openers).to_numpy()
    values[openers] += np.nan_to_num(games.in_season[previous, : values.shape[1]]) / others[:, None]
    strata = Strata(table, values, ["home"])
    for label, by, span in (("all clubs", [], QUARTER_CENTURY), ("each club", ["franchise"], DECADE)):
        contrast = Contrast(strata, [*by, "after_win"], pl.col("after_win"))
        comparison = Comparison(games, contrast, partial(_words, games))
        yield from comparison.tests(f"A new series after a win, for {label}", None, span)


def _words(games: Games, key: dict[str, Any], rows: Rows) -> Words:
    setting = "when they opened a series after a win"
    against = "in other openers, for clubs of their strength"
    if "franchise" in key:
        return Words(f"The {games.name(rows)}", setting, against, games.clubs(rows))
    return Words("Clubs", setting, against, [])


def _describe(games: Games, longest: pl.DataFrame, test: int) -> Candidate:
    streak = longest.row(test, named=True)
    rows, year, length = np.array(streak["row"]), streak["year"], streak["length"]
    verb, noun = ("won", "wins") if streak["won"] else ("lost", "losses")
    history = longest.filter(franchise=streak["franchise"])
    return Candidate(
        title=f"The {year} {games.name(rows)} {verb} {length} in a row",
        text=f"A club with {streak['alike']} {noun} in {streak['games']} games almost never has {length} of "
        "them together. Ties are passed over. The streak is a count, so its interval has no width.",
        stat="wins",
        clubs=games.clubs(rows),
        first_year=year,
        last_year=year,
        effect=length,
        unit=f"{noun} in a row",
        interval=lambda _: (length, length),
        chart=chart(
            f"The most {noun} in a row in each season",
            history["year"].to_numpy(),
            history["length"].to_numpy().astype(float),
        ),
        examples=lambda: [games.example(int(rows[0]), "The first"), games.example(int(rows[-1]), "The last")],
        topic=("streak", streak["franchise"], verb),
    )


FAMILY = Family(
    "streaks",
    "Streaks",
    "Does winning carry over, and was any streak too long for the club's record?",
    "A club's wins and losses of one season could have come in any order.",
    scan,
)
