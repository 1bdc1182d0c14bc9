"""One club against another."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from almanac.lab.comparisons import Comparison, Words
from almanac.lab.contrast import DECADE, QUARTER_CENTURY, Contrast, Strata
from almanac.lab.family import Family, Tests
from almanac.lab.games import Games
from almanac.lab.grouping import Rows
from almanac.lab.measures import RECORDED


def scan(games: Games, _: np.random.Generator) -> Iterator[Tests]:
    """What one club allowed is what the other had, so only the recorded statistics are tested."""
    strata = Strata(games.table, games.in_season[:, : len(RECORDED)], ["franchise"])
    comparison = Comparison(games, Contrast(strata, ["franchise", "opponent"]), partial(_words, games))
    return comparison.tests("Club and opponent", None, QUARTER_CENTURY, DECADE, mostly_null=True)


def _words(games: Games, _: dict[str, Any], rows: Rows) -> Words:
    return Words(
        f"The {games.name(rows)}",
        f"against the {games.name(rows ^ 1)}",
        "the two clubs' seasons would lead one to expect",
        games.clubs(rows) + games.clubs(rows ^ 1),
    )


FAMILY = Family(
    "head_to_head",
    "Head to head",
    "Did one club have another's number?",
    "Once both clubs' strength in that season is taken out, the opponent makes no difference.",
    scan,
)
