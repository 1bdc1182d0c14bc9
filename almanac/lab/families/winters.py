"""Clubs that changed over one winter."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from almanac.lab.family import Candidate, Family, Tests
from almanac.lab.games import Games
from almanac.lab.grouping import Floats, Rows
from almanac.lab.inference import change_interval, two_sided
from almanac.lab.measures import MEASURES, WINS, amount, did
from almanac.lab.seasons import Panel, club_residuals, rarity, season_chart, season_topic

_RARE = 3.0
"""Standard deviations of the era's winters. Every club changes a little, and that is no news."""
_UNDONE = 2 / 3
"""A change that mostly undoes the one before it is the end of one odd season, and that is told already."""


def scan(games: Games, _: np.random.Generator) -> Iterator[Tests]:
    panel = club_residuals(games)
    change = np.diff(panel.mean, axis=1)
    luck = panel.luck[:, 1:] + panel.luck[:, :-1]
    rare = rarity(change, luck)
    earlier = np.pad(change, ((0, 0), (1, 0), (0, 0)))[:, :-1]
    rebound = -earlier * np.sign(change) >= _UNDONE * np.abs(change)
    p = np.where((np.abs(rare) >= _RARE) & ~rebound, two_sided(change / np.sqrt(luck)), 1)
    for column, measure in enumerate(MEASURES):
        known = ~np.isnan(change[..., column])
        describe = partial(_describe, games, panel, column, np.argwhere(known), rare[known, column])
        yield Tests(f"A winter's change in {measure.noun}", p[known, column], describe)


def _describe(games: Games, panel: Panel, column: int, places: Rows, rare: Floats, test: int) -> Candidate:
    subject, year = places[test]
    measure, franchise, season = MEASURES[column], panel.subjects[subject], int(panel.years[year + 1])
    levels = panel.mean[subject, year : year + 2, column]
    effect = float(levels[1] - levels[0])
    before, after = (games.where(franchise=franchise, year=each) for each in (season - 1, season))
    old, new = games.residual[before, column], games.residual[after, column]
    records = f"from {games.record(before)} to {games.record(after)}"
    name = f"{season} {games.name(after)}"
    if column == WINS:
        title = f"The {name} {'rose' if effect > 0 else 'collapsed'} {records}"
        change = f"Their record went {records} in one winter."
    else:
        title = f"The {name} suddenly {did(measure, effect)}"
        was, now = (np.nanmean(games.observed[rows, column]) for rows in (before, after))
        change = f"Their {measure.noun} went from {was:.2f} a game to {now:.2f}, and their record {records}."
    return Candidate(
        title=title,
        text=f"{change} Allowing for league and park, that is {amount(measure, effect)}: "
        f"{abs(rare[test]):.1f} times the usual spread of a winter's change in that era.",
        stat=measure.name,
        clubs=games.clubs(np.concatenate([before, after])),
        first_year=season - 1,
        last_year=season,
        effect=effect,
        unit=f"{measure.noun} a game",
        interval=change_interval(
            old - np.nanmean(old),
            new - np.nanmean(new) + effect,
            float(np.sqrt(panel.luck[subject, year : year + 2, column].sum())),
        ),
        chart=season_chart(panel, subject, column),
        examples=lambda: games.examples(after, games.observed[after, column], effect, measure.noun),
        topic=season_topic(franchise, column),
    )


FAMILY = Family(
    "winters",
    "One-winter changes",
    "Which clubs came back in the spring as something else?",
    f"Only a change of {_RARE:.0f} standard deviations of its era's winters is considered. The null is that "
    "the club had not changed, and had only the luck of its games and months.",
    scan,
)
