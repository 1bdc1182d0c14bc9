"""A Bradley-Terry simulation of the rest of a season and its postseason, all runs at once."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sports.baseball.clubs import CLUBS
from strategy.baseball.season.model import Odds, Season

RUNS = 10_000
NAMES = [club.abbreviation for club in CLUBS]

Array = NDArray[Any]
"""One row for each run."""


def simulate(season: Season, runs: int = RUNS) -> dict[str, Odds]:
    """Ties in the standings are broken by lot."""
    random = np.random.default_rng(0)
    # Doubt pulls every game toward even. The means are stretched to undo that, so that a club is
    # expected to win what its talent says, and the doubt only widens the range.
    stretch = math.sqrt(1 + math.pi * season.spread**2 / 4)
    means = stretch * np.array([season.talents[name] for name in NAMES])
    talents = random.normal(means, season.spread, (runs, len(NAMES)))
    wins = _regular_season(season, talents, random)
    bracket = _Bracket(season, talents, wins + random.random(wins.shape), random)
    leaders, seeds = zip(*(bracket.seed(league) for league in ("AL", "NL")), strict=True)
    pennants = [bracket.pennant(league) for league in seeds]
    host, guest = bracket.by_record(*pennants)
    title = bracket.series(host, guest, games=7)

    def shares(*picks: Array) -> list[float]:
        return [
            count / runs
            for count in np.bincount(np.concatenate(picks, axis=None), minlength=len(NAMES)).tolist()
        ]

    division, playoffs, pennant, champion = shares(*leaders), shares(*seeds), shares(*pennants), shares(title)
    return {
        name: Odds(
            mean_wins=float(won.mean()),
            least_wins=int(won.min()),
            most_wins=int(won.max()),
            division=division[club],
            wild_card=round(playoffs[club] - division[club], 10),
            playoffs=playoffs[club],
            pennant=pennant[club],
            title=champion[club],
            wins=tuple((np.bincount(won) / runs).tolist()),
        )
        for club, (name, won) in enumerate(zip(NAMES, wins.T, strict=True))
    }


def _regular_season(season: Season, talents: Array, random: np.random.Generator) -> Array:
    """Each pair's meetings are one binomial draw, at their mean chance over both parks."""
    power, edge = np.exp(talents.T), math.exp(season.home)
    wins = np.tile([[season.wins.get(name, 0)] for name in NAMES], len(talents))
    for a, first in enumerate(NAMES):
        for b, second in enumerate(NAMES[:a]):
            home, away = season.remaining[second, first], season.remaining[first, second]
            if games := home + away:
                ratio = power[b] / power[a]
                won = random.binomial(games, (home / (1 + ratio / edge) + away / (1 + ratio * edge)) / games)
                wins[a] += won
                wins[b] += games - won
    return wins.T


class _Bracket:
    def __init__(self, season: Season, talents: Array, records: Array, random: np.random.Generator) -> None:
        self._season, self._talents, self._records, self._random = season, talents, records, random
        self._runs = np.arange(len(talents))

    def seed(self, league: str) -> tuple[Array, Array]:
        """The league's division winners, and all its qualifiers in order of seed."""
        divisions: dict[str, list[int]] = {}
        for index, club in enumerate(CLUBS):
            if club.league == league:
                divisions.setdefault(club.division, []).append(index)
        tables = np.stack(
            [self._ranked(np.tile(clubs, (len(self._runs), 1))) for clubs in divisions.values()], 1
        )
        year = self._season.year
        # In 2020 the runners-up were in as well, ahead of two wild cards.
        automatic, wild_cards = (2, 2) if year == 2020 else (1, 3 if year >= 2022 else 2)
        places = [self._ranked(tables[:, :, place]) for place in range(automatic)]
        rest = self._ranked(tables[:, :, automatic:].reshape(len(self._runs), -1))
        return places[0], np.hstack([*places, rest[:, :wild_cards]])

    def pennant(self, seeds: Array) -> Array:
        first, second, third, fourth, fifth, *lower = seeds.T
        opening = 3 if lower else 1
        fourth = self.series(fourth, fifth, games=opening)
        if lower:
            third = self.series(third, lower[0], games=opening)
        if len(lower) == 3:
            first, second = self.series(first, lower[2], games=3), self.series(second, lower[1], games=3)

        def meet(one: Array, other: Array, games: int) -> Array:
            higher = (seeds == one[:, None]).argmax(1) < (seeds == other[:, None]).argmax(1)
            return self.series(np.where(higher, one, other), np.where(higher, other, one), games)

        return meet(meet(first, fourth, 5), meet(second, third, 5), 7)

    def by_record(self, one: Array, other: Array) -> Array:
        return self._ranked(np.stack([one, other], 1)).T

    def series(self, host: Array, guest: Array, games: int) -> Array:
        """Playing out every game gives the same winner. The opening round is all at the host's park."""
        lead = self._talents[self._runs, host] - self._talents[self._runs, guest]
        away = games // 2 if games > 3 else 0
        won = self._random.binomial(games - away, 1 / (1 + np.exp(-lead - self._season.home)))
        won += self._random.binomial(away, 1 / (1 + np.exp(-lead + self._season.home)))
        return np.where(2 * won > games, host, guest)

    def _ranked(self, clubs: Array) -> Array:
        return np.take_along_axis(clubs, np.argsort(-np.take_along_axis(self._records, clubs, 1), 1), 1)
