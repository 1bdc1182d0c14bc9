"""Lasting changes in a franchise or a park."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
from numpy.lib.stride_tricks import sliding_window_view

from almanac.lab.comparisons import footprint
from almanac.lab.families.parks import at_home
from almanac.lab.family import RESIDUAL, Candidate, Family, Tests, chart
from almanac.lab.games import Games
from almanac.lab.grouping import Floats, Rows, ratio
from almanac.lab.inference import change_interval, two_sided
from almanac.lab.measures import MEASURES, WINS, amount, did, games_had, per_game, years
from almanac.lab.seasons import Panel, club_residuals, era_variance, rarity

_WINDOW = 10
_LEAST_SEASONS = 4
_LEAST_WEIGHT = 10
_RARE = 3.0
"""Standard deviations of all such steps in the era. Clubs and parks are always drifting."""


def scan(games: Games, _: np.random.Generator) -> Iterator[Tests]:
    yield _Steps(games, club_residuals(games), "franchise").tests("A franchise, before and after each year")
    yield _Steps(games, _park_seasons(games), "park").tests("A park, before and after each year")


def _park_seasons(games: Games) -> Panel:
    contrast = at_home(games, games.residual)
    sums = contrast.seasons
    _, firsts, subject = np.unique(contrast.subject, return_index=True, return_inverse=True)
    span = np.arange(games.year.min(), games.year.max() + 1)
    mean = np.full((len(firsts), len(span), sums.weight.shape[1]), np.nan)
    luck = mean.copy()
    weight = np.where(sums.weight >= _LEAST_WEIGHT, sums.weight, np.nan)
    mean[subject, contrast.year - span[0]] = sums.excess / weight
    luck[subject, contrast.year - span[0]] = sums.variance / weight**2
    return Panel([contrast.key(first)["park"] for first in firsts], span, mean, luck)


def _windows(values: Floats) -> tuple[Floats, Floats]:
    """For each year, the seasons before it and those from it on, along a new last axis."""
    padded = np.pad(values, ((0, 0), (_WINDOW, _WINDOW - 1), (0, 0)), constant_values=np.nan)
    both = sliding_window_view(padded, 2 * _WINDOW, axis=1)
    return both[..., :_WINDOW], both[..., _WINDOW:]


def _mean(window: Floats) -> tuple[Floats, Floats]:
    """With the number of seasons. Both are NaN if there are too few."""
    count = (~np.isnan(window)).sum(axis=-1)
    enough = np.where(count >= _LEAST_SEASONS, count, np.nan)
    return np.nansum(window, axis=-1) / enough, enough


@dataclass(frozen=True)
class _Steps:
    games: Games
    panel: Panel
    kind: str

    def tests(self, label: str) -> Tests:
        mean = self.panel.mean
        (old, before), (new, after) = map(_mean, _windows(mean))
        step = np.where(np.isnan(mean), np.nan, new - old)
        # Half the square of a winter's change is how much one season varies when nothing lasting happens.
        wobble = era_variance(np.diff(mean, axis=1, prepend=np.nan)) / 2
        earlier, later = (_mean(window)[0] for window in _windows(self.panel.luck))
        variance = np.maximum(wobble, earlier) / before + np.maximum(wobble, later) / after
        variance[np.isnan(step)] = np.nan
        known = ~np.isnan(variance)
        error = np.sqrt(variance)
        p = np.where(np.abs(rarity(step, variance)) >= _RARE, two_sided(ratio(step, error)), 1)
        return Tests(label, p[known], partial(self._describe, np.argwhere(known), error[known]))

    def _describe(self, places: Rows, errors: Floats, test: int) -> Candidate:
        games, panel = self.games, self.panel
        subject, year, column = places[test]
        measure, series = MEASURES[column], panel.mean[subject, :, column]
        played = np.flatnonzero(~np.isnan(series))
        earlier = played[(played >= year - _WINDOW) & (played < year)]
        later = played[(played >= year) & (played < year + _WINDOW)]
        effect = float(series[later].mean() - series[earlier].mean())
        before, after = (self._rows(subject, panel.years[seasons]) for seasons in (earlier, later))
        first, last = panel.years[later[[0, -1]]].tolist()
        together = self.kind == "park" and column != WINS
        counts = games.observed[after, column] + (games.observed[after ^ 1, column] if together else 0)
        if self.kind == "park":
            name = games.park(panel.subjects[subject]).name
            claim, holder = games_had(measure, effect, f"at {name}"), f"Games at {name}"
            allowing = "the same clubs' road games"
            scope = RESIDUAL
        else:
            holder = f"The {games.name(after)}"
            claim, allowing = f"{holder} {did(measure, effect)}", "their league, allowing for their park"
            scope = "rises" if effect > 0 else "falls"  # A dynasty's start does not account for its end.
        unit = per_game(measure, together)
        return Candidate(
            title=f"{claim} after {panel.years[earlier[-1]]}",
            text=f"{holder} had {amount(measure, effect)} in {years(first, last)} than in "
            f"{years(*panel.years[earlier[[0, -1]]].tolist())}, measured against {allowing}.",
            stat=measure.name,
            clubs=games.clubs(after),
            first_year=first,
            last_year=last,
            effect=effect,
            unit=unit,
            interval=change_interval(series[earlier], series[later], float(errors[test])),
            chart=chart(f"Each season against the {self.kind}'s long run, in {unit}", panel.years, series),
            examples=partial(games.examples, after, counts, effect, measure.noun),
            footprint=footprint(measure, after, before, effect, scope, together),
            topic=("step", panel.subjects[subject]),
            moment=(first, first + _LEAST_SEASONS),
        )

    def _rows(self, subject: int, seasons: Rows) -> Rows:
        chosen = [pl.col(self.kind) == self.panel.subjects[subject], pl.col("year").is_in(seasons.tolist())]
        return self.games.where(*chosen, *([pl.col("home")] if self.kind == "park" else []))


FAMILY = Family(
    "change_points",
    "Change-points",
    "When did a franchise or a park become something else, and stay so?",
    f"Up to {_WINDOW} seasons are compared with the {_WINDOW} before, and only a step of {_RARE:.0f} "
    "standard deviations of the era's steps is considered. The null is that seasons vary as much as usual, "
    "around one level.",
    scan,
)
