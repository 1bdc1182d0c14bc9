"""When in the game a club scored its runs, from the line scores."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from almanac.lab.comparisons import Comparison, Words
from almanac.lab.contrast import DECADE, Contrast, Strata
from almanac.lab.family import Family, Tests
from almanac.lab.games import Games
from almanac.lab.grouping import Floats, Rows, encode, means, ratio
from almanac.lab.measures import COLUMN, MEASURES, Measure

_INNINGS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")


def scan(games: Games, _: np.random.Generator) -> Iterator[Tests]:
    runs = _line_scores(games.table)
    contexts = encode(games.table, ["league", "year", "home"])
    usual = means(contexts, runs)
    shares = ratio(usual, usual[:, :-1].sum(axis=1, keepdims=True), np.nan)
    excess = runs - shares[contexts] * runs[:, :-1].sum(axis=1, keepdims=True)
    rows = np.arange(len(runs))
    for stat, side in (("runs", rows), ("runs_allowed", rows ^ 1)):
        measure = MEASURES[COLUMN[stat]]
        comparison = Comparison(
            games,
            Contrast(Strata(games.table, excess[side], ["league", "home"]), ["franchise"]),
            partial(_words, games),
            [_in_inning(measure, inning) for inning in _INNINGS],
            counts=runs[side],
        )
        yield from comparison.tests(f"A club's {measure.noun} in each inning", None, DECADE, mostly_null=True)


def _line_scores(table: pl.DataFrame) -> Floats:
    """Whether the bottom of the ninth is played, and for how long, depends on the score. It is left out."""
    innings = pl.col("innings").list
    bats_first = pl.col("home") == pl.col("home_bats_first")
    whole = innings.len() >= 8 + bats_first.cast(pl.Int8)
    columns = [pl.when(whole).then(innings.get(inning, null_on_oob=True)) for inning in range(8)]
    columns.append(pl.when(bats_first).then(innings.get(8, null_on_oob=True)))
    return table.select(**dict(zip(_INNINGS, columns, strict=True))).cast(pl.Float32).to_numpy(order="c")


def _in_inning(measure: Measure, inning: str) -> Measure:
    verb = measure.more.split()[0]
    return Measure(
        measure.name,
        f"{inning}-inning {measure.noun}",
        f"{verb} more than their share in the {inning} inning",
        f"{verb} less than their share in the {inning} inning",
    )


def _words(games: Games, _: dict[str, Any], rows: Rows) -> Words:
    against = "if their runs had been spread over the innings as the league's were"
    return Words(f"The {games.name(rows)}", "", against, games.clubs(rows))


FAMILY = Family(
    "innings",
    "Innings",
    "Did a club score, or give up, an unusual share of its runs in one inning?",
    "However many runs a club has, they fall among the innings as its league's do in that season.",
    scan,
)
