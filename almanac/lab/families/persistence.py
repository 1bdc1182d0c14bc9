"""What a club carries from one season into the next."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from almanac.lab.family import Family, Tests
from almanac.lab.games import Games
from almanac.lab.grouping import Floats
from almanac.lab.measures import MEASURES, WINS
from almanac.lab.pairs import Pair, correlate
from almanac.lab.seasons import club_residuals, club_seasons

_SPLITS = {
    "edge at home": pl.col("home"),
    "edge at night": pl.col("night"),
    "edge in the second half": pl.col("month") >= 7,
    "edge at weekends": pl.col("weekday") >= 6,
}


def scan(games: Games, rng: np.random.Generator) -> Iterator[Tests]:
    panel = club_residuals(games)
    traits = {f"rate of {each.noun}": (each.name, panel.mean[..., at]) for at, each in enumerate(MEASURES)}
    for trait, split in _SPLITS.items():
        traits[trait] = "wins", _record(games, split) - _record(games, ~split)
    close = pl.col("margin").abs() == 1
    traits["knack in one-run games"] = "wins", _beyond(_record(games, close), _record(games, ~close))
    for trait, (stat, values) in traits.items():
        pair = Pair(stat, values[:, :-1], values[:, 1:], partial(_words, trait))
        yield correlate(f"A club's {trait}, from one year to the next", pair, panel.years[1:], rng)


def _record(games: Games, chosen: pl.Expr) -> Floats:
    rows = games.table.select(chosen.fill_null(False)).to_series().to_numpy()
    return club_seasons(games, games.residual[:, [WINS]], rows).mean[..., 0]


def _beyond(values: Floats, guide: Floats) -> Floats:
    """What the guide does not predict. Better clubs win more close games too, but by less."""
    known = ~np.isnan(values + guide)
    slope = np.linalg.lstsq(guide[known, None], values[known])[0]
    return values - slope * guide


def _words(trait: str, effect: float) -> tuple[str, str]:
    return (
        f"A club's {trait} {'carries over to' if effect > 0 else 'reverses in'} the next season",
        f"Each club's {trait} was measured against its league and its own long run, and set beside the "
        "same figure a year later.",
    )


FAMILY = Family(
    "persistence",
    "Persistence",
    "Which of a club's traits last into the next season, and which were luck?",
    "Any club's season could have been followed by any other's.",
    scan,
)
