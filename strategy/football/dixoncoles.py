"""Dixon and Coles's (1997) model, fitted by weighted maximum likelihood with Newton's method."""

import math
from collections.abc import Sequence
from datetime import date
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sports.football.records import Host, Match
from strategy.football.strengths import Strengths, Team
from wire.errors import Problem

Vector: TypeAlias = NDArray[np.float64]

PLAIN = 1e-4
"""A penalty that only settles what the likelihood leaves open, such as the level of attack against leak."""

_BASE, _HOME, _RHO, _TEAMS = range(4)
_CLEAN_SHEETS = -1.5
"""A team that has yet to concede has no finite estimate. As in penaltyblog, the log of what an average
visitor scores against it stops here."""
_STEPS = 60
_TOLERANCE = 1e-9


class NoFit(Problem):
    code = "no_fit"


def fit(matches: Sequence[Match], weights: Sequence[float], ridge: float = PLAIN) -> Strengths:
    """`ridge` is the precision of a normal prior on each attack and leak. Matches are in order of day."""
    last = {team: match.day for match in matches for team in (match.home, match.away)}
    likelihood = _Likelihood(matches, np.asarray(weights), {team: at for at, team in enumerate(last)}, ridge)
    point = np.zeros(likelihood.size)
    loss = likelihood.loss(point)
    for _ in range(_STEPS):
        gradient, hessian = likelihood.slopes(point)
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < _TOLERANCE:
            break
        while not (trial := likelihood.loss(point - step)) <= loss:
            step /= 2
        point, gained, loss = point - step, loss - trial, trial
        if gained < _TOLERANCE:
            break
    else:
        raise NoFit(f"Strengths could not be fitted to these {len(matches)} matches.")
    clean = np.setdiff1d(likelihood.leaks, likelihood.leaks[likelihood.goals > 0])
    point[clean] = np.maximum(point[clean], _CLEAN_SHEETS - point[_BASE] - point[_TEAMS::2].mean())
    base, home, rho, *values = point.tolist()
    teams = {
        team: Team(values[2 * at], values[2 * at + 1], day) for at, (team, day) in enumerate(last.items())
    }
    return Strengths(base=base, home=home, rho=rho, teams=teams)


def textbook_window(matches: Sequence[Match], day: date) -> tuple[list[Match], list[float]]:
    """The matches and weights that it is usually fitted on: 1,095 days, decaying by 0.0018 a day."""
    recent = [match for match in matches if 0 < (day - match.day).days <= 1095]
    return recent, [math.exp(-0.0018 * (day - match.day).days) for match in recent]


class _Likelihood:
    """Arrays of two rows hold the home side, then the away side, of each match."""

    def __init__(
        self, matches: Sequence[Match], weights: Vector, teams: dict[str, int], ridge: float
    ) -> None:
        self.size = _TEAMS + 2 * len(teams)
        self.weights = weights
        self.goals = np.array([[m.goals.home for m in matches], [m.goals.away for m in matches]], float)
        attacks = _TEAMS + 2 * np.array([[teams[m.home] for m in matches], [teams[m.away] for m in matches]])
        hosts = np.array([[m.host is side for m in matches] for side in (Host.HOME, Host.AWAY)])
        self.leaks = attacks[::-1] + 1
        # Each log rate is a sum of four terms: these are their places and their multipliers.
        self.places = np.stack(np.broadcast_arrays(_BASE, _HOME, attacks, self.leaks))
        self.terms = np.stack(np.broadcast_arrays(1.0, hosts, 1.0, 1.0))
        self.penalty = np.r_[np.full(_TEAMS, PLAIN), np.full(self.size - _TEAMS, ridge)]
        # A low score's factor is 1 + sign * rho * the product of the rates of the sides that did not score.
        self.blank = self.goals == 0
        self.sign = (self.goals.max(0) <= 1) * np.where(self.goals[0] == self.goals[1], -1, 1)

    def _at(self, point: Vector) -> tuple[Vector, Vector]:
        logs = (point[self.places] * self.terms).sum(0)
        return logs, self.sign * np.exp((logs * self.blank).sum(0))

    def loss(self, point: Vector) -> float:
        with np.errstate(all="ignore"):
            logs, lean = self._at(point)
            each = (np.exp(logs) - self.goals * logs).sum(0) - np.log1p(point[_RHO] * lean)
            return float(self.weights @ each + self.penalty @ point**2 / 2)

    def slopes(self, point: Vector) -> tuple[Vector, Vector]:
        """The gradient, and the Hessian without the low scores' slight effect on the rates' curvature."""
        logs, lean = self._at(point)
        rates, by_rho = np.exp(logs), lean / (1 + point[_RHO] * lean)
        by_log = self.weights * (rates - self.goals - self.blank * point[_RHO] * by_rho)
        gradient = self.penalty * point + np.bincount(
            self.places.ravel(), (self.terms * by_log).ravel(), self.size
        )
        gradient[_RHO] -= self.weights @ by_rho
        cells = self.places[:, None] * self.size + self.places
        curvature = self.terms[:, None] * self.terms * (self.weights * rates)
        hessian = np.bincount(cells.ravel(), curvature.ravel(), self.size**2).reshape(self.size, -1)
        hessian = hessian + np.diag(self.penalty)
        hessian[_RHO, _RHO] += self.weights @ by_rho**2
        return gradient, hessian
