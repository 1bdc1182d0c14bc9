"""The distribution of a starter's strikeouts, worked out batter by batter until he is taken out."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import accumulate
from math import exp

from msgspec import Struct

from strategy.baseball.strikeouts.effects import Pace
from strategy.baseball.strikeouts.start import Start, Tilt, Workload
from strategy.baseball.strikeouts.terms import Scales, Slopes, dot

LINES = (3.5, 4.5, 5.5, 6.5, 7.5, 8.5)
MOST_BATTERS = 40
MOST_STRIKEOUTS = 21
"""The record for any game. The last chance of a distribution is of that many or more."""

_FEW_STARTS = 5
_BEYOND_EXPECTED = (-12, -7, -4, -2, 0, 3)
_BEYOND_NONE = (3, 6, 12, 18)


class HeldOut(Struct, frozen=True):
    """How the method did in one season, fitted on those before it."""

    year: int
    starts: int
    rmse: float
    bias: float
    """Forecast less actual, like `overs`."""
    overs: tuple[float, ...]
    """The error in the chance of going over each of `LINES`."""

    @property
    def unbiased(self) -> bool:
        return self.starts >= 2000 and abs(self.bias) <= 0.08 and max(map(abs, self.overs)) <= 0.02


class StrikeoutModel(Struct, frozen=True, kw_only=True):
    slopes: Slopes
    scales: Scales
    pace: Pace
    """These three are those of the effects that it was fitted on."""
    tilt: Tilt
    form: float
    """Log-odds of the next strikeout, for each one so far above the number expected."""
    length: Workload
    hook: tuple[float, ...]
    """Log-odds of being taken out, for each of `hook_terms`."""
    reprieve: float
    """Likewise for each strikeout above the number expected."""
    solver: str
    starts: int
    first: date
    last: date
    held_out: HeldOut | None = None

    @property
    def over_margin(self) -> Decimal:
        return Decimal(0) if self.held_out and self.held_out.unbiased else Decimal("0.01")


def stake(start: Start) -> Decimal:
    return Decimal("0.5") if start.starts < _FEW_STARTS else Decimal(1)


def hook_terms(faced: int, expected: float) -> tuple[float, ...]:
    """Broken lines in the batters faced and in their excess over those expected, and the order's turns."""
    excess = faced - expected
    return (
        1, faced, excess, faced == 18, faced == 27,
        *[max(0, excess - knot) for knot in _BEYOND_EXPECTED],
        *[max(0, faced - knot) for knot in _BEYOND_NONE],
    )  # fmt: skip


def by_batter(logits: Sequence[float]) -> tuple[list[float], list[float]]:
    """The log-odds for each batter that he could face, and the strikeouts due before each and after all."""
    every = [*logits, *logits[-9:], *logits[-9:]][:MOST_BATTERS]
    return every, list(accumulate((1 / (1 + exp(-logit)) for logit in every), initial=0.0))


def distribution(model: StrikeoutModel, start: Start) -> tuple[float, ...]:
    """The chance of each count from 0, summed over every path of strikeouts and batters faced."""
    tilt, expected = dot(model.tilt, start.tilt), dot(model.length, start.workload)
    logits, due = by_batter(start.logits)
    form, reprieve = exp(model.form), exp(model.reprieve)
    # By strikeouts so far: the chance that he is still pitching, and that he has left.
    pitching, left = [1.0], [0.0] * (MOST_BATTERS + 1)
    for faced, logit in enumerate(logits, 1):
        strikeout_odds = exp(logit + tilt - model.form * due[faced - 1])
        hook_odds = exp(dot(model.hook, hook_terms(faced, expected)) - model.reprieve * due[faced])
        pitching.append(0.0)
        risen = 0.0
        for count, chance in enumerate(pitching):
            level = chance / (1 + strikeout_odds)
            reached, risen = level + risen, chance - level
            pitching[count] = stays = reached / (1 + hook_odds)
            left[count] += reached - stays
            strikeout_odds *= form
            hook_odds *= reprieve
    total = [gone + still for gone, still in zip(left, pitching, strict=True)]
    return (*total[:MOST_STRIKEOUTS], sum(total[MOST_STRIKEOUTS:]))
