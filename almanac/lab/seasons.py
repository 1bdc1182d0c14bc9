"""A figure for each subject in each year, for the families whose unit is the season."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from almanac.lab.contrast import Contrast, Strata
from almanac.lab.family import chart
from almanac.lab.games import Games
from almanac.lab.grouping import Floats, Mask, Rows, encode, means, ratio, totals
from almanac.lab.measures import MEASURES, WINS
from almanac.lab.report import Chart

_LEAST_GAMES = 20
_NEIGHBOURS = 12
"""An era is this many years on either side."""


class Panel(NamedTuple):
    """The arrays run by subject, year and statistic, with NaN where there was no season."""

    subjects: list[str]
    years: Rows
    mean: Floats
    luck: Floats
    """The variance of that mean from the luck of single games."""


def club_seasons(games: Games, values: Floats, chosen: Mask | None = None) -> Panel:
    """Each franchise against its own league, since the leagues' balls, umpires and rules have differed."""
    table = games.table
    if chosen is not None:
        values = np.where(chosen[:, None], values, np.nan)
    leagues = encode(table, ["league", "year"])
    values = values - means(leagues, values)[leagues]
    subjects = table["franchise"].unique().sort().to_list()
    years = np.arange(games.year.min(), games.year.max() + 1)
    cells = encode(table, ["franchise"]) * len(years) + games.year - years[0]
    size = len(subjects) * len(years)
    count = totals(cells, (~np.isnan(values)).astype(np.float32), size)
    mean = np.where(count >= _LEAST_GAMES, means(cells, values, size), np.nan)
    squares = values**2
    own = means(cells, squares, size) - mean**2
    usual = np.tile(means(games.year - years[0], squares, len(years)), (len(subjects), 1))
    # The larger, because a high count of something rare is surprising only by its own, wider, spread.
    luck = ratio(np.maximum(own, usual), count, np.nan)
    shape = (len(subjects), len(years), -1)
    return Panel(subjects, years, mean.reshape(shape), luck.reshape(shape))


@lru_cache(maxsize=1)
def club_residuals(games: Games) -> Panel:
    """Its luck allows for hot and cold months, by as much as months vary beyond their games."""
    panel = club_seasons(games, games.residual)
    months = Contrast(Strata(games.table, games.residual, ["franchise"]), ["franchise", "month"]).seasons
    dependence = ratio((months.excess**2).sum(axis=0), months.variance.sum(axis=0))
    return panel._replace(luck=panel.luck * np.maximum(1, dependence))


def season_chart(panel: Panel, subject: int, column: int) -> Chart:
    caption = f"The franchise's {MEASURES[column].noun} a game, above or below what was expected"
    return chart(caption, panel.years, panel.mean[subject, :, column])


def season_topic(franchise: str, column: int) -> tuple[str, bool]:
    """A remarkable season gets one finding for its record and one for its box scores, at most."""
    return franchise, column == WINS


def era_variance(values: Floats) -> Floats:
    """The mean square over all subjects in the years around each year."""
    known = ~np.isnan(values)
    years = np.arange(values.shape[1])
    near = (np.abs(years[:, None] - years) <= _NEIGHBOURS).astype(float)
    return ratio(near @ np.nansum(values**2, axis=0), near @ known.sum(axis=0), np.nan)


def rarity(values: Floats, luck: Floats) -> Floats:
    """In standard deviations of the era's subjects, with more allowed to a short season."""
    real = np.maximum(0, era_variance(values) - era_variance(np.sqrt(luck)))
    return ratio(values, np.sqrt(real + luck), np.nan)


def standardised(values: Floats) -> Floats:
    """Within each year, so that no era outweighs another."""
    count = (~np.isnan(values)).sum(axis=0).astype(float)
    centred = values - ratio(np.nansum(values, axis=0), count)
    return ratio(centred, np.sqrt(ratio(np.nansum(centred**2, axis=0), count)), np.nan)
