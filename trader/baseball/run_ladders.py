"""The chances of a final score, as forecasts under the names that Kalshi's contracts are linked to."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from markets.kalshi import baseball_runs as kalshi
from markets.kalshi.baseball import ReadTerms
from sports.baseball.records import Matchup
from strategy.baseball.runs.model import Chances
from strategy.baseball.winner import layer
from strategy.forecast import Distribution, Forecast

_HIGHEST_TOTAL, _WIDEST_MARGIN = 24, 10
"""That are priced. Kalshi has listed totals up to 17 and margins up to 4."""


class Ladder(NamedTuple):
    series: str
    bet: str
    read_terms: ReadTerms
    forecast: Callable[[Chances, Matchup], Forecast]


def _totals(chances: Chances, matchup: Matchup) -> Forecast:
    return Forecast(
        chances={kalshi.over(runs): chance for runs, chance in _at_least(chances.total, _HIGHEST_TOTAL)},
        layer=layer(matchup),
        distributions=(_drawn("Total runs", chances.total),),
    )


def _spreads(chances: Chances, matchup: Matchup) -> Forecast:
    clubs = ((matchup.away.club, chances.away_by), (matchup.home.club, chances.home_by))
    margins = [away + home for away, home in zip(chances.away_by, chances.home_by, strict=True)]
    return Forecast(
        chances={
            kalshi.wins_by(club, runs): chance
            for club, by in clubs
            for runs, chance in _at_least(by, _WIDEST_MARGIN)
        },
        layer=layer(matchup),
        distributions=(_drawn("Winning margin, for either club", margins),),
    )


def _at_least(chances: Sequence[float], most: int) -> Iterator[tuple[int, float]]:
    """From 1."""
    tails = list(accumulate(reversed(chances)))[::-1]
    return ((runs, min(tails[runs], 1.0)) for runs in range(1, most + 1))


def _drawn(title: str, chances: Sequence[float]) -> Distribution:
    return Distribution(title, tuple([round(chance, 5) for chance in chances]))


TOTALS = Ladder(kalshi.TOTAL_SERIES, kalshi.TOTAL, kalshi.total_terms, _totals)
SPREADS = Ladder(kalshi.SPREAD_SERIES, kalshi.SPREAD, kalshi.spread_terms, _spreads)
