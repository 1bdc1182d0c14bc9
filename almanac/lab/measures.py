"""The statistics that are scanned, and the words for them."""

from typing import NamedTuple


class Measure(NamedTuple):
    name: str
    noun: str
    more: str
    """What a club did, when it had more of it."""
    less: str
    opposite: str | None = None
    """The opponents' statistic that this one is."""


RECORDED = (
    Measure("runs", "runs", "scored more runs", "scored fewer runs"),
    Measure("wins", "wins", "won more often", "won less often"),
    Measure("home_runs", "home runs", "hit more home runs", "hit fewer home runs"),
    Measure("strikeouts", "strikeouts", "struck out more often", "struck out less often"),
    Measure("walks", "walks", "drew more walks", "drew fewer walks"),
    Measure("errors", "errors", "made more errors", "made fewer errors"),
)
ALLOWED = (
    Measure("runs_allowed", "runs allowed", "allowed more runs", "allowed fewer runs", "runs"),
    Measure(
        "home_runs_allowed",
        "home runs allowed",
        "allowed more home runs",
        "allowed fewer home runs",
        "home_runs",
    ),
    Measure(
        "strikeouts_pitched",
        "strikeouts pitched",
        "struck out more batters",
        "struck out fewer batters",
        "strikeouts",
    ),
    Measure("walks_allowed", "walks allowed", "walked more batters", "walked fewer batters", "walks"),
)
MEASURES = RECORDED + ALLOWED
"""In the order of the columns of every array of values."""
COLUMN = {measure.name: column for column, measure in enumerate(MEASURES)}
RUNS = COLUMN["runs"]
WINS = COLUMN["wins"]


def did(measure: Measure, effect: float) -> str:
    return measure.more if effect > 0 else measure.less


def games_had(measure: Measure, effect: float, setting: str) -> str:
    """For both clubs together. A game always has one winner, so wins are the home club's."""
    if measure.name == "wins":
        return f"Home clubs {did(measure, effect)} {setting}"
    return f"There were {'more' if effect > 0 else 'fewer'} {measure.noun} {setting}"


def amount(measure: Measure, effect: float) -> str:
    """Such as "0.42 more runs a game"."""
    direction = "more" if effect > 0 else "fewer"
    if measure.name == "wins":
        return f"{100 * abs(effect):.1f} {direction} wins in every 100 games"
    return f"{abs(effect):.{2 if abs(effect) >= 0.095 else 3}f} {direction} {measure.noun} a game"


def per_game(measure: Measure, together: bool) -> str:
    return f"{measure.noun} a game{', both clubs together' if together else ''}"


def years(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}\N{EN DASH}{last}"
