"""Statistics that rise and fall together within a club."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np
import polars as pl

from almanac.lab.family import Family, Tests
from almanac.lab.games import Games
from almanac.lab.inference import correlation
from almanac.lab.measures import MEASURES, Measure, did
from almanac.lab.pairs import Pair, correlate
from almanac.lab.seasons import club_seasons

_ARITHMETIC = 0.25
"""Two statistics that go together this much in single games, as runs and wins do, are no discovery."""


def scan(games: Games, rng: np.random.Generator) -> Iterator[Tests]:
    """Winters' changes have no trend. Every second winter is used, so that no two share a season."""
    odd = games.table.select(pl.int_range(pl.len()).over("franchise") % 2 == 1).to_series().to_numpy()
    halves = [club_seasons(games, games.residual, half) for half in (odd, ~odd)]
    first, second = (np.diff(half.mean, axis=1)[:, ::2] for half in halves)
    single = np.ascontiguousarray(np.nan_to_num(games.in_season).T)
    for (one, cause), (other, result) in combinations(enumerate(MEASURES), 2):
        if (
            single[one].any()
            and single[other].any()
            and abs(correlation(*single[[one, other]])) < _ARITHMETIC
        ):
            pair = Pair(cause.name, first[..., one], second[..., other], partial(_words, cause, result))
            label = f"{cause.noun.capitalize()} and {result.noun}"
            yield correlate(label, pair, halves[0].years[1::2], rng)


def _words(one: Measure, other: Measure, effect: float) -> tuple[str, str]:
    return (
        f"When clubs {one.more}, they also {did(other, effect)}",
        f"Each club's change in {one.noun} over a winter was set beside its change in {other.noun}. The two "
        "were counted in alternate games, so that nothing in a single box score can link them. That halves "
        "the evidence for each, and makes the link look weaker than it is.",
    )


FAMILY = Family(
    "correlations",
    "Correlations",
    "When a club changes in one statistic, what changes with it?",
    "Any club's change in one statistic could have gone with any other's change in the second.",
    scan,
)
