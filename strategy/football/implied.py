"""The expected goals that a finished match's odds implied."""

import math
from collections.abc import Sequence

import numpy as np

from sports.football.records import Market, Match
from strategy.football.dixoncoles import Vector
from strategy.football.grid import SIZE, Rates

USUAL_RHO = -0.075
"""The median that odds imply where they are on both the match and its goals. It stands in elsewhere."""

_STEPS = 12
_NUDGE = 1e-6


def implied_rates(matches: Sequence[Match]) -> list[Rates | None]:
    """The rates whose grid gives each match's sharpest odds, or None if it has none that a grid can give.

    All are solved at once, by Newton's method, and none affects another.
    """
    wanted = np.array([[*_fair(m, Market.MATCH, 3), _fair(m, Market.GOALS, 2)[0]] for m in matches])
    wanted = wanted.reshape(-1, 4)[:, [0, 2, 3]]
    priced = np.flatnonzero(~np.isnan(wanted[:, 0]))
    wanted = wanted[priced]

    def miss(point: Vector) -> Vector:
        gap: Vector = _chances(point) - wanted
        gap[:, 2] = np.where(np.isnan(gap[:, 2]), point[:, 2] - USUAL_RHO, gap[:, 2])
        return gap

    point = np.tile([0.3, 0.2, USUAL_RHO], (len(priced), 1))
    for _ in range(_STEPS):
        gap = miss(point)
        slopes = np.stack([(miss(point + _NUDGE * axis) - gap) / _NUDGE for axis in np.eye(3)], axis=2)
        step = np.linalg.solve(slopes + 1e-9 * np.eye(3), gap[..., None])[..., 0]
        point = np.clip(point - np.clip(step, -0.4, 0.4), [-2.5, -2.5, -0.6], [1.8, 1.8, 0.6])
    rates: list[Rates | None] = [None] * len(matches)
    solved = np.abs(miss(point)).max(1, initial=0) < 1e-3
    for at, (home, away, rho) in zip(priced[solved], point[solved].tolist(), strict=True):
        rates[at] = Rates(math.exp(home), math.exp(away), rho)
    return rates


def _fair(match: Match, market: Market, outcomes: int) -> list[float]:
    """Bookmakers load their margin on long shots, so it is removed by a power, not in proportion."""
    odds = match.best_odds(market)
    if odds is None:
        return [np.nan] * outcomes
    chances = [1 / price for price in odds.prices]
    for _ in range(4):
        power = 1 - (sum(chances) - 1) / sum(chance * math.log(chance) for chance in chances)
        chances = [chance**power for chance in chances]
    return chances


def _chances(point: Vector) -> Vector:
    """`Grid`'s home win, away win and over 2.5, for rows of log home rate, log away rate and rho."""
    rates = np.exp(point[:, :2])
    ratios = rates.T[..., None] / np.arange(1, SIZE)
    home, away = np.exp(-rates.T)[..., None] * np.insert(ratios, 0, 1, axis=2).cumprod(2)
    moved, total = point[:, 2] * home[:, 1] * away[:, 1], rates.sum(1)
    return np.column_stack(
        [
            (home[:, 1:] * away.cumsum(1)[:, :-1]).sum(1) + moved,
            (away[:, 1:] * home.cumsum(1)[:, :-1]).sum(1) + moved,
            1 - np.exp(-total) * (1 + total + total**2 / 2),
        ]
    )
