"""Clubs' Dixon-Coles strengths, followed from match to match by a Kalman filter.

A finished match is evidence twice: its odds say what the market made of the two clubs, and its goals and
shots say how they then did against that. A match without odds has only its goals and shots.
"""

import math
from dataclasses import dataclass
from datetime import date

import numpy as np

from sports.football.records import Match
from strategy.football.grid import Rates
from strategy.football.implied import USUAL_RHO
from strategy.football.model import Axis, Clubs
from strategy.football.strengths import Strengths, Team

# A league's clock counts playing time: a break adds at most `_BREAK` days to it.
_BREAK = 14
_GONE = 100
_ACTIVE = 30
_FOUNDING = 40
_SUMMER = 55
"""Calendar days without a match that make a close season."""
_EARLY_MATCHES = 6
_UNKNOWN_SPREAD = 0.35
_SHOTS_NOISE, _GOALS_NOISE = 0.12, 0.6
"""Without odds, a match's variance as a share of a Poisson count's: with shots, and with only goals."""
_LEAGUE_MEMORY = 0.995


@dataclass
class _Club:
    place: int
    """Of its level in each filter. Its form is next."""
    last: date
    clock: int
    played: int = 0
    """This season."""


class _Filter:
    """One axis: a league term, plus the home club's level and form, plus or minus the away club's."""

    def __init__(self, axis: Axis, sign: int, base: float) -> None:
        self.axis, self.sign = axis, sign
        self.loads = np.array([1.0, 1, 1, sign, sign])
        self.mean = np.array([base])
        self.covariance = np.array([[0.01]])

    def enter(self, place: int, level: float, spread: float) -> None:
        if place == len(self.mean):
            self.mean, self.covariance = np.pad(self.mean, (0, 2)), np.pad(self.covariance, (0, 2))
        own = slice(place, place + 2)
        self.mean[own] = level, 0
        self.covariance[own] = self.covariance[:, own] = 0
        self.covariance[own, own] = np.diag([spread**2, self.axis.form**2])

    def age(self, place: int, days: int) -> None:
        axis, form = self.axis, place + 1
        self.covariance[place, place] += axis.drift**2 * min(days, _BREAK) + axis.summer**2 * (days > _SUMMER)
        kept = math.exp(-days / axis.form_days)
        self.mean[form] *= kept
        self.covariance[form] *= kept
        self.covariance[:, form] *= kept
        self.covariance[form, form] += axis.form**2 * (1 - kept**2)

    def value(self, place: int, days: int) -> float:
        return float(self.mean[place] + self.mean[place + 1] * math.exp(-days / self.axis.form_days))

    def expected(self, places: list[int]) -> float:
        return float(self.mean[places] @ self.loads)

    def observe(self, places: list[int], error: float, noise: float, outlier: float = math.inf) -> None:
        shared = self.covariance[:, places] @ self.loads
        variance = shared[places] @ self.loads + noise
        variance *= max(1, abs(error) / math.sqrt(variance) / outlier)
        self.mean += shared * (error / variance)
        self.covariance -= np.outer(shared, shared / variance)


class League:
    """Give a league's matches in order of day to `update`, and read `strengths` before a match."""

    def __init__(self, method: Clubs, *, lower: bool = False) -> None:
        """In a `lower` division a new club is as likely to have come down as up."""
        self._filters = _Filter(method.supremacy, -1, 0.25), _Filter(method.tempo, 1, 0.5)
        self._lower = lower
        self._clubs: dict[str, _Club] = {}
        self._day: date | None = None
        self._clock = 0
        self._rho = USUAL_RHO
        # Per side and match, each beside the goals of the same matches.
        self._usual = {"goals": [1.35, 1.35], "on_target": [4.4, 1.35], "shots": [12.5, 1.35]}

    def strengths(self, day: date) -> Strengths:
        supremacy, tempo = (float(each.mean[0]) for each in self._filters)
        teams = {
            name: _team([each.value(club.place, (day - club.last).days) for each in self._filters], club.last)
            for name, club in self._clubs.items()
            if self._clock - club.clock <= _GONE
        }
        return Strengths(
            base=(tempo - supremacy) / 2,
            home=supremacy,
            rho=self._rho,
            teams=teams,
            newcomer=_team([self._prior(each)[0] for each in self._filters], date.min),
        )

    def update(self, match: Match, implied: Rates | None) -> tuple[float, float]:
        """Returns how far the odds were from the filter on each axis, which is what tuning minimises."""
        passed = min((match.day - (self._day or match.day)).days, _BREAK)
        self._day, self._clock = match.day, self._clock + passed
        home, away = self._ready(match.home, match.day), self._ready(match.away, match.day)
        places = [0, home.place, home.place + 1, away.place, away.place + 1]
        supremacy, tempo = (each.expected(places) for each in self._filters)
        rates = implied or Rates(
            math.exp((tempo + supremacy) / 2), math.exp((tempo - supremacy) / 2), self._rho
        )
        errors = math.log(rates.home / rates.away) - supremacy, math.log(rates.home * rates.away) - tempo
        early = math.exp(-(home.played + away.played) / 2 / _EARLY_MATCHES)
        for each, error in zip(self._filters, errors, strict=True):
            axis = each.axis
            each.covariance[0, 0] += axis.base_drift**2 * passed
            surprise, weight = self._surprise(match, rates, each)
            if implied:
                each.observe(places, error, axis.noise**2, axis.outlier)
                each.mean[places[1:]] += each.loads[1:] * surprise * (1 + axis.early * early)
            else:
                # To first order, a Poisson count is a normal reading of its log rate.
                goals = rates.home + rates.away
                noise = _SHOTS_NOISE if match.shots or match.on_target else _GOALS_NOISE
                each.observe(places, 2 * surprise / weight / goals, 4 * noise / goals)
        self._remember(match, rates)
        return errors

    def _ready(self, name: str, day: date) -> _Club:
        club = self._clubs.get(name)
        if club and self._clock - club.clock <= _GONE:
            rest = (day - club.last).days
            for each in self._filters:
                each.age(club.place, rest)
            club = _Club(club.place, day, self._clock, 0 if rest > _SUMMER else club.played + 1)
        else:
            club = _Club(club.place if club else 1 + 2 * len(self._clubs), day, self._clock)
            for each in self._filters:
                each.enter(club.place, *self._prior(each))
        self._clubs[name] = club
        return club

    def _prior(self, each: _Filter) -> tuple[float, float]:
        """A new club's level and spread."""
        levels = [
            each.mean[club.place] for club in self._clubs.values() if self._clock - club.clock <= _ACTIVE
        ]
        if self._clock < _FOUNDING or not levels:
            return 0, _UNKNOWN_SPREAD
        average = float(sum(levels)) / len(levels)
        if self._lower:
            return average, _UNKNOWN_SPREAD
        return average + each.axis.promoted, each.axis.promoted_spread

    def _surprise(self, match: Match, rates: Rates, each: _Filter) -> tuple[float, float]:
        """The weighted sum of what the sides did beyond `rates`, in goals' worth, and the weight in it."""
        total = weights = 0.0
        for name, (count, goals) in self._usual.items():
            if seen := getattr(match, name):
                power = 1 if name == "goals" else each.axis.elasticity
                home, away = (goals * (seen[at] / count - (rates[at] / goals) ** power) for at in (0, 1))
                weight = getattr(each.axis, name)
                total, weights = total + weight * (home + each.sign * away), weights + weight
        return total, weights

    def _remember(self, match: Match, rates: Rates) -> None:
        self._rho += (1 - _LEAGUE_MEMORY) * (rates.rho - self._rho)
        for name, usual in self._usual.items():
            if seen := getattr(match, name):
                usual[0] += (1 - _LEAGUE_MEMORY) * (sum(seen) / 2 - usual[0])
                usual[1] += (1 - _LEAGUE_MEMORY) * (sum(match.goals) / 2 - usual[1])


def _team(axes: list[float], last: date) -> Team:
    supremacy, tempo = axes
    return Team((tempo + supremacy) / 2, (tempo - supremacy) / 2, last)
