"""Each family's forecast of a match, under the names that its sides are shown by."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

from sports.football.outcomes import BOTH_SCORE, DRAW, over
from strategy.football import tallies
from strategy.football.features import Preview
from strategy.football.grid import handicap
from strategy.forecast import Distribution, Forecast

Forecaster = Callable[[Preview, str, str], Forecast | None]

GOAL_LINES = tuple(goals + 0.5 for goals in range(9))
CORNER_LINES = (8.5, 9.5, 10.5, 11.5)
CARD_LINES = (2.5, 3.5, 4.5, 5.5)
_SCORERS_SHOWN = 4


def _match(match: Preview, home: str, away: str) -> Forecast:
    return Forecast(
        chances=dict(zip((home, DRAW, away), match.grid.outcomes(), strict=True)), layer=match.layer
    )


def _goals(match: Preview, home: str, away: str) -> Forecast:
    return _ladder(match, "goals", match.grid.totals(), GOAL_LINES)


def _btts(match: Preview, home: str, away: str) -> Forecast:
    return Forecast(chances={BOTH_SCORE: match.grid.both_score()}, layer=match.layer)


def _handicap(match: Preview, home: str, away: str) -> Forecast:
    """The quarter lines around the one that evens the match."""
    margins, even = match.grid.margins(), round(4 * (match.rates.away - match.rates.home))
    lines = [(even + step) / 4 for step in range(-2, 3)]
    return Forecast(
        chances={f"{home} {line:+g}": handicap(margins, line) for line in lines}, layer=match.layer
    )


def _first_half(match: Preview, home: str, away: str) -> Forecast:
    names = f"{home} lead at half-time", "Level at half-time", f"{away} lead at half-time"
    chances = dict(zip(names, match.first_half.outcomes(), strict=True))
    chances |= _overs("first-half goals", match.first_half.totals(), (0.5, 1.5))
    return Forecast(chances=chances, layer=match.layer)


def scorer_rates(match: Preview) -> list[dict[str, float]]:
    """For each side, its players' expected goals by name: the side's rate, thinned."""
    return [
        {name: rate * share for name, share in match.features.squad(club).goal_shares(eleven).items()}
        for club, rate, eleven in zip((match.home, match.away), match.rates[:2], match.elevens, strict=True)
    ]


def _scorers(match: Preview, home: str, away: str) -> Forecast | None:
    first_per_goal = (1 - match.grid.chance(0, 0)) / (match.rates.home + match.rates.away)
    chances = {}
    for side in scorer_rates(match):
        for name in sorted(side, key=side.__getitem__, reverse=True)[:_SCORERS_SHOWN]:
            chances[f"{name} scores"] = -math.expm1(-side[name])
            chances[f"{name} scores first"] = side[name] * first_per_goal
    return Forecast(chances=chances, layer=match.layer) if chances else None


def corner_counts(match: Preview) -> list[float] | None:
    tally = match.features.corners
    return (
        tallies.corners(tally, match.home, match.away, match.rates, match.method.corners)
        if tally.total
        else None
    )


def card_counts(match: Preview) -> list[float] | None:
    return tallies.cards(match.features.cards, match.home, match.away) if match.features.cards.total else None


def _corners(match: Preview, home: str, away: str) -> Forecast | None:
    counts = corner_counts(match)
    return _ladder(match, "corners", counts, CORNER_LINES) if counts else None


def _cards(match: Preview, home: str, away: str) -> Forecast | None:
    counts = card_counts(match)
    return _ladder(match, "cards", counts, CARD_LINES) if counts else None


def _ladder(match: Preview, count: str, pmf: Sequence[float], lines: Iterable[float]) -> Forecast:
    drawn = Distribution(count.capitalize(), tuple(pmf))
    return Forecast(chances=_overs(count, pmf, lines), layer=match.layer, distributions=(drawn,))


def _overs(count: str, pmf: Sequence[float], lines: Iterable[float]) -> dict[str, float]:
    return {over(line, count): sum(pmf[math.ceil(line) :]) for line in lines}


FORECASTERS: Mapping[str, Forecaster] = {
    "match": _match,
    "goals": _goals,
    "btts": _btts,
    "handicap": _handicap,
    "first-half": _first_half,
    "scorers": _scorers,
    "corners": _corners,
    "cards": _cards,
}
"""By family. Each family has one bet on a match, under the same name."""
