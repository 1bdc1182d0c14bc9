"""What a season's simulation starts from, and what it gives."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from statistics import fmean, median
from typing import NamedTuple

from msgspec import Struct

from sports.baseball.clubs import CLUBS
from strategy.baseball.features import Features
from strategy.baseball.ratings import Ratings
from strategy.baseball.season.standings import Standings, strength

FIRST_YEAR = 2013
"""Of today's six divisions."""

Pairings = Counter[tuple[str, str]]
"""Games, by visitor and host."""


class Phase(Struct, frozen=True):
    slope: float
    """Log-odds of talent for each run a game of strength."""
    spread: float
    """The standard deviation, in log-odds, of what the ratings do not know of a club's talent."""


class Scored(Struct, frozen=True):
    year: int
    rmse: float
    """Of the clubs' wins, as forecast on opening day by a fit on the seasons before."""


class SeasonModel(Struct, frozen=True, kw_only=True):
    spring: Phase
    """Before a game is played."""
    summer: Phase
    """From half-way on."""
    home: float
    """Log-odds between equal sides."""
    first: date
    last: date
    seasons: tuple[Scored, ...] = ()

    def phase(self, played: float) -> Phase:
        """For a season of which that share has been played."""
        late = min(1.0, 2 * played)
        return Phase(
            self.spring.slope + late * (self.summer.slope - self.spring.slope),
            self.spring.spread + late * (self.summer.spread - self.spring.spread),
        )


class Season(NamedTuple):
    """P(A beats B) = e^Ta / (e^Ta + e^Tb), before the home edge."""

    year: int
    talents: Mapping[str, float]
    spread: float
    home: float
    wins: Mapping[str, int]
    remaining: Pairings


class Odds(Struct, frozen=True):
    mean_wins: float
    least_wins: int
    most_wins: int
    division: float
    wild_card: float
    playoffs: float
    pennant: float
    title: float
    wins: tuple[float, ...]
    """The chance of each total, from 0."""


def strengths(ratings: Ratings, standings: Standings, year: int) -> dict[str, float]:
    features = Features(ratings, year)
    runs = {club.abbreviation: strength(standings, features, club.abbreviation) for club in CLUBS}
    mean = fmean(runs.values())
    return {club: value - mean for club, value in runs.items()}


def from_ratings(
    model: SeasonModel, ratings: Ratings, standings: Standings, year: int, schedule: Pairings
) -> Season:
    """`schedule` is the whole season's. What the standings hold is taken out of it."""
    clubs = standings.of(year)
    played = Counter(
        {(away, home): games for away, club in clubs.items() for home, games in club.visits.items()}
    )
    phase = model.phase(played.total() / schedule.total())
    talents = {club: phase.slope * runs for club, runs in strengths(ratings, standings, year).items()}
    wins = {name: club.wins for name, club in clubs.items()}
    return Season(year, talents, phase.spread, model.home, wins, schedule - played)


def war_talents(war: Mapping[str, float]) -> dict[str, float]:
    middle = median(war.values())
    return {club: value / middle - 1 for club, value in war.items()}
