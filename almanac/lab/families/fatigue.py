"""Rest and travel, from the order of each club's games."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from almanac.lab.comparisons import Comparison, Words
from almanac.lab.contrast import QUARTER_CENTURY, Contrast, Strata
from almanac.lab.family import Family, Tests
from almanac.lab.games import Games
from almanac.lab.grouping import Rows

_CITIES_BY_HOURS_WEST = (
    "ATL BAL BOS BUF CIN CLE DET IND MIA MON NYC PHI PIT STP TAM TOR WAS",
    "ARL CHI HOU KAN MIL MIN STL",
    "DEN",
    "ANA LOS OAK PHO SAC SAN SEA SFO",
)
"""By the first letters of a park's code, on today's summer clocks."""
_HOURS_WEST = {city: hours for hours, cities in enumerate(_CITIES_BY_HOURS_WEST) for city in cities.split()}


def conditions(table: pl.DataFrame) -> pl.DataFrame:
    """A column for each state that a club can be in, named in words. The table is in order of play."""
    season = ("franchise", "year")

    def previous(value: pl.Expr) -> pl.Expr:
        return value.shift().over(season)

    city = pl.col("park").cast(pl.String).str.head(3)
    table = table.with_columns(
        gap=(pl.col("date") - previous(pl.col("date"))).dt.total_days(),
        city=city,
        west=city.replace_strict(_HOURS_WEST, default=None),
        order=pl.int_range(pl.len()).over(season),
    )
    gap, order, home = pl.col("gap"), pl.col("order"), pl.col("home")

    def games_since(start: pl.Expr) -> pl.Expr:
        return order - pl.when(start.fill_null(True)).then(order).forward_fill().over(season)

    table = table.with_columns(
        westward=pl.col("west") - previous(pl.col("west")), turned=home != previous(home)
    )
    next_day = gap == 1
    states = {
        "after a day off": gap == 2,
        "after three or more days off": gap > 3,
        "after 13 or more games without a day off": games_since(gap > 1) >= 13,
        "in the second game of a doubleheader": gap == 0,
        "on the day after a doubleheader": next_day & (previous(pl.col("number")) >= 2),
        "on the day after a game of 12 innings or more": next_day & (previous(pl.col("outs")) > 66),
        "in a day game after a night game": next_day & ~pl.col("night") & previous(pl.col("night")),
        "in a new city with no day off": next_day & (pl.col("city") != previous(pl.col("city"))),
        "just after travelling two or more time zones east": (gap <= 2) & (pl.col("westward") <= -2),
        "just after travelling two or more time zones west": (gap <= 2) & (pl.col("westward") >= 2),
        "in the first game back from a road trip": home & pl.col("turned"),
        "from the tenth game of a road trip": ~home & (games_since(pl.col("turned")) >= 9),
        "from the tenth game of a home stand": home & (games_since(pl.col("turned")) >= 9),
    }
    return table.select(**states)


def scan(games: Games, _: np.random.Generator) -> Iterator[Tests]:
    states = conditions(games.table)
    strata = Strata(games.table.hstack(states), games.in_season, ["franchise", "home"])
    for state in states.columns:
        comparison = Comparison(games, Contrast(strata, [state], pl.col(state)), partial(_words, state))
        yield from comparison.tests(f"Play {state}", None, QUARTER_CENTURY)


def _words(state: str, _: dict[str, Any], __: Rows) -> Words:
    return Words(
        "Clubs", state, "in their other games of the same season, home for home and road for road", []
    )


FAMILY = Family(
    "fatigue",
    "Fatigue and travel",
    "Did rest, long trips, doubleheaders or time zones show in the box score?",
    "A club's home games of one season could have come in any order, and so could its road games.",
    scan,
)
