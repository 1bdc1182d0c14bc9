"""A park against the road games of the clubs that played there."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from almanac.lab.comparisons import Comparison, Words
from almanac.lab.contrast import DECADE, Contrast, Strata
from almanac.lab.family import Family, Tests
from almanac.lab.games import Games, both_clubs
from almanac.lab.grouping import Floats, Rows
from almanac.lab.measures import WINS


def scan(games: Games, _: np.random.Generator) -> Iterator[Tests]:
    lasting = partial(_words, games, "", "in the same clubs' other games of those seasons")
    yield from Comparison(games, at_home(games, games.adjusted), lasting, scope="parks").tests("Park", None)
    passing = partial(_words, games, "than usual", "the park's whole history would lead one to expect")
    counts = games.residual.copy()
    counts[:, WINS] = np.nan  # A park's edge for its home club is not taken out, so it has no usual level.
    comparison = Comparison(games, at_home(games, counts), passing)
    yield from comparison.tests("Park against its own history", DECADE)


def at_home(games: Games, values: Floats) -> Contrast:
    """Both clubs' figures are added, so the home club's own hitting and pitching cancel out."""
    return Contrast(Strata(games.table, both_clubs(values), ["franchise"]), ["park"], pl.col("home"))


def _words(games: Games, lead: str, against: str, key: dict[str, Any], rows: Rows) -> Words:
    return Words("", f"at {games.park(key['park']).name}", against, games.clubs(rows), lead)


FAMILY = Family(
    "parks",
    "Parks",
    "Did a park change the game, over its life or for a decade?",
    "A club's home and road games of one season are alike, apart from the usual advantage of home.",
    scan,
)
