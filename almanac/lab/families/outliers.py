"""Seasons unlike any others."""

from collections.abc import Iterator

import numpy as np
from sklearn.ensemble import IsolationForest

from almanac.lab.family import Candidate, Family, Tests
from almanac.lab.games import Games
from almanac.lab.inference import mean_interval, two_sided
from almanac.lab.measures import MEASURES, amount, did
from almanac.lab.seasons import club_residuals, rarity, season_chart, season_topic
from almanac.words import listed

_ODDEST = 0.015
_NOTABLE = 2.0
"""Standard deviations, for a statistic to be mentioned."""


def scan(games: Games, rng: np.random.Generator) -> Iterator[Tests]:
    panel = club_residuals(games)
    subject, year = np.nonzero(~np.isnan(panel.mean).all(axis=2))
    if not len(subject):
        return
    profiles = np.nan_to_num(rarity(panel.mean, panel.luck)[subject, year])
    forest = IsolationForest(contamination=_ODDEST, max_samples=1.0, random_state=int(rng.integers(2**31)))
    odd = forest.fit_predict(profiles) < 0
    columns = np.abs(profiles).argmax(axis=1)
    effects = panel.mean[subject, year, columns]
    errors = np.sqrt(panel.luck[subject, year, columns])
    p = np.minimum(1, len(MEASURES) * two_sided(effects / errors))

    def describe(test: int) -> Candidate:
        franchise, season = panel.subjects[subject[test]], int(panel.years[year[test]])
        column, effect = columns[test], float(effects[test])
        measure = MEASURES[column]
        rows = games.where(franchise=franchise, year=season)
        name = f"{season} {games.name(rows)}"
        others = [
            did(other, z)
            for other, z in zip(MEASURES, profiles[test], strict=True)
            if abs(z) >= _NOTABLE and other is not measure
        ]
        values = games.residual[rows, column]
        return Candidate(
            title=f"The {name} {did(measure, effect)} than their era would predict",
            text=f"The {name} went {games.record(rows)}, in one of the {odd.sum()} oddest of "
            f"{len(odd):,} seasons. They had {amount(measure, effect)} than their league, park and franchise "
            f"would lead one to expect, which is {abs(profiles[test, column]):.1f} times the usual spread "
            f"among clubs.{f' They also {listed(others)} than most.' if others else ''}",
            stat=measure.name,
            clubs=games.clubs(rows),
            first_year=season,
            last_year=season,
            effect=effect,
            unit=f"{measure.noun} a game",
            interval=mean_interval(values - np.nanmean(values) + effect, float(errors[test])),
            chart=season_chart(panel, subject[test], column),
            examples=lambda: games.examples(rows, games.observed[rows, column], effect, measure.noun),
            topic=season_topic(franchise, column),
        )

    yield Tests("Each club's season", np.where(odd, p, 1), describe)


FAMILY = Family(
    "outliers",
    "Outlier seasons",
    "Which seasons were unlike any others?",
    f"An isolation forest picks the oddest {_ODDEST:.1%} of seasons, on all the statistics at once. The null "
    "is that such a club was ordinary, and had only the luck of its games and months.",
    scan,
)
