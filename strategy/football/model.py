"""Football's frozen method. Clubs' strengths are not part of it: they come from the operator's download."""

from datetime import date

from msgspec import Struct


class Axis(Struct, frozen=True, kw_only=True):
    """How clubs move along one axis. Spreads are standard deviations, in log goals."""

    noise: float
    """Spread of one match's odds about what the clubs' strengths make them."""
    outlier: float
    """Odds further off than this many spreads are believed less."""
    base_drift: float
    drift: float
    """Spread of a day's change in the league's term, and in a club's level."""
    summer: float
    """Spread of a club's change over a close season."""
    form: float
    form_days: float
    """Spread of a club's passing form, and the days in which it fades by a factor of e."""
    promoted: float
    promoted_spread: float
    """Where a promoted club starts, from the league's average, and how surely."""
    goals: float
    on_target: float
    shots: float
    """How far a club moves for each goal's worth of these more than its odds expected."""
    elasticity: float
    """Shots grow as expected goals to this power: better teams take better chances."""
    early: float
    """How much more those surprises count at the start of a season."""


class Clubs(Struct, frozen=True):
    supremacy: Axis
    """The log of the home side's expected goals over the away side's."""
    tempo: Axis
    """The log of their product."""


class Nations(Struct, frozen=True):
    half_life: float
    """Days."""
    ridge: float


class Elevens(Struct, frozen=True):
    """What the posted elevens add to the log of a side's expected goals."""

    threat: float = 0
    """For the log of its starters' expected goals over its usual side's."""
    own: float = 0
    opposed: float = 0
    """For how settled its eleven is, and the opponents', from `usual`."""
    usual: float = 0


class Corners(Struct, frozen=True):
    """A negative-binomial regression for the corners of a match."""

    coefficients: tuple[float, ...]
    dispersion: float


class HeldOut(Struct, frozen=True, kw_only=True):
    """A league's matches that came after the fit and have a close, forecast before the elevens."""

    league: str
    first: date
    last: date
    matches: int
    brier: float
    close: float
    """Both are summed over home, draw and away."""


class Method(Struct, frozen=True, kw_only=True):
    clubs: Clubs
    nations: Nations
    elevens: Elevens
    corners: Corners
    first_half: float
    """The share of goals that come before half-time."""
    trained: tuple[date, date]
    held_out: tuple[HeldOut, ...] = ()
