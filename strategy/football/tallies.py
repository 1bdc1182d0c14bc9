"""Corners and cards, from each club's shrunk rates."""

import math
from itertools import accumulate

from msgspec import Struct

from sports.football.records import Pair
from strategy.football.grid import Rates, poisson
from strategy.football.model import Corners

_SIZE = 31
_PRIOR_MATCHES = 20
_CLUB_KEPT, _LEAGUE_KEPT = 0.98, 0.995


class Tally(Struct):
    """A running record of one count in one league."""

    matches: float = 0
    total: float = 0
    clubs: dict[str, tuple[float, float]] = {}
    """The count in the club's matches, and what the league's average would have made it."""

    @property
    def average(self) -> float:
        return self.total / self.matches

    def expected(self, home: str, away: str) -> float:
        prior = _PRIOR_MATCHES * self.average
        records = [self.clubs.get(club, (0, 0)) for club in (home, away)]
        return self.average * math.prod((seen + prior) / (usual + prior) for seen, usual in records)

    def update(self, home: str, away: str, count: Pair) -> None:
        self.matches = self.matches * _LEAGUE_KEPT + 1
        self.total = self.total * _LEAGUE_KEPT + sum(count)
        for club in (home, away):
            seen, usual = self.clubs.get(club, (0, 0))
            self.clubs[club] = seen * _CLUB_KEPT + sum(count), usual * _CLUB_KEPT + self.average


def corner_terms(tally: Tally, home: str, away: str, rates: Rates) -> tuple[float, ...]:
    """The regression's row. The log of the league's average is its offset."""
    clubs = math.log(tally.expected(home, away) / tally.average)
    return 1, clubs, abs(math.log(rates.home / rates.away)), math.log((rates.home + rates.away) / 2.7)


def corners(tally: Tally, home: str, away: str, rates: Rates, model: Corners) -> list[float]:
    terms = zip(model.coefficients, corner_terms(tally, home, away, rates), strict=True)
    mean = tally.average * math.exp(sum(coefficient * term for coefficient, term in terms))
    size = 1 / model.dispersion
    ratio = mean / (mean + size)
    return list(
        accumulate(
            range(1, _SIZE),
            lambda last, count: last * ratio * (size + count - 1) / count,
            initial=(1 - ratio) ** size,
        )
    )


def cards(tally: Tally, home: str, away: str) -> list[float]:
    return poisson(tally.expected(home, away), _SIZE)
