"""Football's families, and what research scores each one on. None of this can change a forecast."""

from sports.football.records import Market
from strategy.football import forecasts
from strategy.football.grid import SIZE, margin, outcome
from trader.football.pricing import FootballFamily
from trader.football.target import Target
from trader.plugins.study import AnyStudy

_THREE_WAY = ("home", "draw", "away")


class _MatchFamily(FootballFamily):
    target: Target

    @classmethod
    def study(cls) -> AnyStudy:
        from trader.football.research.match import MatchStudy

        return MatchStudy(cls.name, cls.target)


class MatchResult(_MatchFamily):
    name = "match"
    target = Target(
        lambda preview: preview.grid.outcomes(),
        lambda match: outcome(*match.goals),
        outcomes=_THREE_WAY,
        market=Market.MATCH,
    )


class Goals(_MatchFamily):
    name = "goals"
    target = Target(
        lambda preview: preview.grid.totals(),
        lambda match: sum(match.goals),
        lines=(1.5, 2.5, 3.5),
        market=Market.GOALS,
    )


class BothScore(_MatchFamily):
    name = "btts"
    target = Target(
        lambda preview: (both := preview.grid.both_score(), 1 - both),
        lambda match: int(not all(match.goals)),
        outcomes=("yes", "no"),
    )


class Handicap(_MatchFamily):
    """Its count is the home side's margin plus 15."""

    name = "handicap"
    target = Target(
        lambda preview: preview.grid.margins(),
        lambda match: max(0, margin(*match.goals)),
        lines=[SIZE - 1 + line for line in (-1.5, -0.5, 0.5, 1.5)],
        market=Market.HANDICAP,
    )


class FirstHalf(_MatchFamily):
    name = "first-half"
    target = Target(
        lambda preview: preview.first_half.outcomes(),
        lambda match: match.half and outcome(*match.half),
        outcomes=_THREE_WAY,
    )


class Corners(_MatchFamily):
    name = "corners"
    target = Target(
        forecasts.corner_counts,
        lambda match: match.corners and sum(match.corners),
        lines=forecasts.CORNER_LINES,
    )


class Cards(_MatchFamily):
    name = "cards"
    target = Target(
        forecasts.card_counts, lambda match: match.cards and sum(match.cards), lines=forecasts.CARD_LINES
    )


class Scorers(FootballFamily):
    name = "scorers"

    @classmethod
    def study(cls) -> AnyStudy:
        from trader.football.research.scorers import ScorerStudy

        return ScorerStudy()
