"""The umpire behind the plate."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from almanac.lab.comparisons import Comparison, Words
from almanac.lab.contrast import DECADE, Contrast, Strata
from almanac.lab.family import Family, Tests
from almanac.lab.games import Games, home_rows
from almanac.lab.grouping import Rows


def scan(games: Games, _: np.random.Generator) -> Iterator[Tests]:
    strata = Strata(games.table, home_rows(games.in_season), ["park"])
    comparison = Comparison(games, Contrast(strata, ["umpire"]), partial(_words, games))
    return comparison.tests("Plate umpire", None, DECADE)


def _words(games: Games, key: dict[str, Any], rows: Rows) -> Words:
    name = games.table["umpire_name"][int(rows[-1])] or key["umpire"]
    return Words("", f"with {name} behind the plate", "with other umpires in the same parks and seasons", [])


FAMILY = Family(
    "umpires",
    "Umpires",
    "Did games go differently with one umpire behind the plate?",
    "Any umpire could have had any of a park's games in that season.",
    scan,
)
