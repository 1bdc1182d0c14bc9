"""Football's families, for research."""

from sports.football.records import Market
from strategy.football import forecasts
from strategy.football.grid import SIZE, margin, outcome
from trader.football.research.match import MatchStudy
from trader.football.research.scorers import ScorerStudy

_THREE_WAY = ("home", "draw", "away")

MATCH = MatchStudy(
    "match",
    lambda found: found.grid.outcomes(),
    lambda match: outcome(*match.goals),
    outcomes=_THREE_WAY,
    market=Market.MATCH,
)
GOALS = MatchStudy(
    "goals",
    lambda found: found.grid.totals(),
    lambda match: sum(match.goals),
    lines=(1.5, 2.5, 3.5),
    market=Market.GOALS,
)
BTTS = MatchStudy(
    "btts",
    lambda found: (both := found.grid.both_score(), 1 - both),
    lambda match: int(not all(match.goals)),
    outcomes=("yes", "no"),
)
HANDICAP = MatchStudy(
    "handicap",
    lambda found: found.grid.margins(),
    lambda match: max(0, margin(*match.goals)),
    lines=[SIZE - 1 + line for line in (-1.5, -0.5, 0.5, 1.5)],
    market=Market.HANDICAP,
)
"""Its count is the home side's margin plus 15."""
FIRST_HALF = MatchStudy(
    "first-half",
    lambda found: found.first_half.outcomes(),
    lambda match: match.half and outcome(*match.half),
    outcomes=_THREE_WAY,
)
CORNERS = MatchStudy(
    "corners",
    forecasts.corner_counts,
    lambda match: match.corners and sum(match.corners),
    lines=forecasts.CORNER_LINES,
)
CARDS = MatchStudy(
    "cards", forecasts.card_counts, lambda match: match.cards and sum(match.cards), lines=forecasts.CARD_LINES
)
SCORERS = ScorerStudy()
