"""Fitting the season model: how well a club's strength on one day foretold the rest of its season."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, linear_regression
from typing import NamedTuple, Self

from sports.baseball.records import FinishedGame
from strategy.baseball import ratings as player_ratings
from strategy.baseball.pregame import before_each
from strategy.baseball.ratings import Ratings
from strategy.baseball.season import standings as table
from strategy.baseball.season.model import Phase, SeasonModel, strengths
from strategy.baseball.season.standings import Standings

FULL_SEASON = 2400
"""Games. A shorter one, such as 2020, is not learned from."""


class Vantage(NamedTuple):
    """The clubs' strengths on one day, and the regular-season games that were still to come."""

    strengths: Mapping[str, float]
    games: Sequence[FinishedGame]


class Hindsight:
    """Goes through the past, and notes each season's view from opening day and from half-way."""

    def __init__(self, ratings: Ratings) -> None:
        self.ratings, self.standings = ratings, Standings()
        self._springs: list[Vantage] = []
        self._summers: list[Vantage] = []

    def openings(self, games: Sequence[FinishedGame]) -> Iterator[list[FinishedGame]]:
        """Stop on each opening day but the first, with that season's games."""
        seasons = defaultdict(list)
        for game in sorted(games, key=lambda game: game.matchup.day):
            if not game.matchup.postseason and game.matchup.day.year > games[0].ended.year:
                seasons[game.matchup.day.year].append(game)
        for game in before_each(games, self._learn):
            year = game.matchup.day.year
            season = seasons.get(year, [])
            if season and game is season[0]:
                yield season
            for vantages, start in ((self._springs, 0), (self._summers, len(season) // 2)):
                if len(season) >= FULL_SEASON and game is season[start]:
                    vantages.append(Vantage(strengths(self.ratings, self.standings, year), season[start:]))

    def after(self, games: Sequence[FinishedGame]) -> Self:
        for _ in self.openings(games):
            pass
        return self

    def fit(self) -> SeasonModel | None:
        """On the full seasons that `openings` has passed, if there are any."""
        games = [game for vantage in self._springs for game in vantage.games]
        if not games:
            return None
        home = fmean(game.home.runs > game.away.runs for game in games)
        first, last = games[0].matchup.day, max(game.ended for game in games)
        spring, summer = _phase(self._springs), _phase(self._summers)
        return SeasonModel(
            spring=spring, summer=summer, home=math.log(home / (1 - home)), first=first, last=last
        )

    def _learn(self, game: FinishedGame) -> None:
        player_ratings.update(self.ratings, game)
        table.update(self.standings, game)


def _phase(vantages: Sequence[Vantage]) -> Phase:
    """Regress each club's record, in log-odds, on its lead in strength over the clubs that it met."""
    leads, records, luck = [], [], []
    for strength, games in vantages:
        met = defaultdict(list)
        for game in games:
            away, home = game.matchup.away.club, game.matchup.home.club
            met[home].append((strength[home] - strength[away], game.home.runs > game.away.runs))
            met[away].append((strength[away] - strength[home], game.away.runs > game.home.runs))
        for results in met.values():
            share = fmean(won for _, won in results)
            leads.append(fmean(lead for lead, _ in results))
            records.append(math.log(share / (1 - share)))
            luck.append(1 / (len(results) * share * (1 - share)))
    slope = linear_regression(leads, records, proportional=True).slope
    misses = fmean((record - slope * lead) ** 2 for lead, record in zip(leads, records, strict=True))
    return Phase(slope, math.sqrt(max(0, misses - fmean(luck))))
