"""Compares a group of games with the others of its stratum, such as a club's Tuesdays with its season.

The null permutes the games within each stratum. The mean, variance and skew of a group's sum over all
those permutations are known exactly, so thousands of groups are tested at once without drawing any.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import stats

from almanac.lab.grouping import Floats, Mask, Rows, combine, encode, one_of_each, ratio, totals
from almanac.lab.inference import two_sided

DECADE = 10
QUARTER_CENTURY = 25
LEAST_GAMES = 40
LEAST_SEASONS = 3
_LEAST_GROUPS = 20
"""With fewer, their median says little about the null."""


class Strata:
    """The rows that share a year and the columns `within`."""

    def __init__(self, table: pl.DataFrame, values: Floats, within: Sequence[str]) -> None:
        self.table = table
        self.codes = encode(table, [*within, "year"])
        self.known = (~np.isnan(values)).astype(values.dtype)
        self.size = totals(self.codes, self.known)
        filled = np.nan_to_num(values)
        self.centred = (filled - ratio(totals(self.codes, filled), self.size)[self.codes]) * self.known
        squares = self.centred * self.centred
        self.second = ratio(totals(self.codes, squares), self.size - 1)
        self.third = ratio(totals(self.codes, squares * self.centred), (self.size - 1) * (self.size - 2))


class Sums(NamedTuple):
    """Each has a row for each group and a column for each statistic."""

    excess: Floats
    """Over what the group would have if it were like the rest of its strata."""
    weight: Floats
    """The excess that a difference of one a game would make."""
    variance: Floats
    third: Floats
    """The third cumulant."""

    def pooled(self, codes: Rows) -> "Sums":
        return Sums(*(totals(codes, part) for part in self))

    @property
    def effect(self) -> Floats:
        return ratio(self.excess, self.weight)


class Contrast:
    """Each subject, which is a combination of the columns `by`, season by season."""

    def __init__(self, strata: Strata, by: Sequence[str], where: pl.Expr | None = None) -> None:
        table = strata.table
        self.strata = strata
        self.by = by
        chosen = [pl.col(name).is_not_null() for name in by] + ([] if where is None else [where])
        self.rows = np.flatnonzero(table.select(pl.all_horizontal(chosen).fill_null(False)).to_series())
        subjects = encode(table, by)[self.rows]
        years = table["year"].to_numpy()[self.rows]
        self.season_of_row = combine(subjects, years)
        seasons = one_of_each(self.season_of_row)
        self.subject = subjects[seasons]
        self.year = years[seasons]
        self._sample = self.rows[seasons]
        self.seasons = self._sums()

    def key(self, season: int) -> dict[str, Any]:
        return self.strata.table.select(self.by).row(int(self._sample[season]), named=True)

    def inside(self, seasons: Rows) -> Rows:
        """A subject's seasons are numbered in a run."""
        between: Mask = (self.season_of_row >= seasons[0]) & (self.season_of_row <= seasons[-1])
        return self.rows[between]

    def outside(self, inside: Rows, column: int) -> Rows:
        touched = np.zeros(len(self.strata.size), bool)
        touched[self.strata.codes[inside]] = True
        others = touched[self.strata.codes]
        others[inside] = False
        rows = np.flatnonzero(others)
        return self.known(rows, column)

    def known(self, rows: Rows, column: int) -> Rows:
        kept: Mask = self.strata.known[rows, column] > 0
        return rows[kept]

    def _sums(self) -> Sums:
        strata = self.strata
        stratum_of_row = strata.codes[self.rows]
        _, cells = np.unique(
            self.season_of_row.astype(np.int64) * len(strata.size) + stratum_of_row, return_inverse=True
        )
        sample = one_of_each(cells)
        stratum = stratum_of_row[sample]
        count = totals(cells, strata.known.take(self.rows, axis=0))
        size = strata.size[stratum]
        weight = ratio(count * (size - count), size)
        excess = totals(cells, strata.centred.take(self.rows, axis=0))
        third = weight * (size - 2 * count) * strata.third[stratum]
        return Sums(excess, weight, weight * strata.second[stratum], third).pooled(self.season_of_row[sample])


@dataclass(frozen=True)
class Verdicts:
    """All but the last have an entry for each test."""

    group: Rows
    column: Rows
    effect: Floats
    error: Floats
    p: Floats
    group_of_season: Rows

    def seasons(self, test: int) -> Rows:
        return np.flatnonzero(self.group_of_season == self.group[test])


def period(year: Rows, span: int | None) -> Rows:
    """Decades begin with a year that ends in 0, and quarter-centuries in 1901."""
    return (year - (span == QUARTER_CENTURY)) // span if span else np.zeros_like(year)


def judge(contrast: Contrast, span: int | None = None, *, mostly_null: bool = False) -> Verdicts:
    """Test each subject over all its seasons, or over each `span` of years.

    Games of one series or one month resemble each other, which permuting them ignores. So the variance
    is raised by as much as the groups' own seasons disagree beyond it. Where few groups can have a real
    effect, it is raised until the median group is unremarkable, too.
    """
    seasons = contrast.seasons
    groups = combine(contrast.subject, period(contrast.year, span))
    sums = seasons.pooled(groups)
    count = totals(groups, (seasons.weight > 0).astype(np.float32))
    tested = (sums.weight >= LEAST_GAMES) & (count >= LEAST_SEASONS) & (sums.variance > 0)
    effect = sums.effect
    scatter = totals(groups, (seasons.excess - effect[groups] * seasons.weight) ** 2)
    expected = sums.variance - ratio(totals(groups, seasons.variance * seasons.weight), sums.weight)
    inflation = np.maximum(1, ratio((scatter * tested).sum(axis=0), (expected * tested).sum(axis=0)))
    if mostly_null:
        squares = ratio(sums.excess**2, sums.variance)
        for column in np.flatnonzero(tested.sum(axis=0) >= _LEAST_GROUPS):
            typical = np.median(squares[tested[:, column], column]) / stats.chi2.median(1)
            inflation[column] = max(inflation[column], typical)
    spread = np.sqrt(sums.variance * inflation)[tested]
    p = two_sided(sums.excess[tested] / spread, sums.third[tested] / sums.variance[tested] ** 1.5)
    group, statistic = np.nonzero(tested)
    return Verdicts(group, statistic, effect[tested], spread / sums.weight[tested], p, groups)
