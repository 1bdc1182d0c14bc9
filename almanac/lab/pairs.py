"""Tests whether two figures of club-seasons go together."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from almanac.lab.family import Candidate, Tests, chart
from almanac.lab.grouping import Floats, Rows, ratio, totals
from almanac.lab.inference import correlation, correlation_interval, correlation_p
from almanac.lab.seasons import standardised

_LEAST_PAIRS = 50


class Pair(NamedTuple):
    stat: str
    first: Floats
    """By franchise and year."""
    second: Floats
    words: Callable[[float], tuple[str, str]]
    """The title and the text, from the correlation."""


def correlate(label: str, pair: Pair, years: Rows, rng: np.random.Generator) -> Tests:
    first, second = standardised(pair.first), standardised(pair.second)
    known = ~np.isnan(first + second)
    year = np.nonzero(known)[1]
    first, second = first[known], second[known]

    def describe(_: int) -> Candidate:
        effect = float(correlation(first, second))
        title, text = pair.words(effect)
        sums = totals(year, np.column_stack([first * second, first**2, second**2]), len(years))
        return Candidate(
            title=title,
            text=f"{text} The correlation is {effect:.2f}, over {len(year):,} pairs of seasons.",
            stat=pair.stat,
            clubs=[],
            first_year=int(years[year.min()]) - 1,
            last_year=int(years[year.max()]),
            effect=effect,
            unit="correlation",
            interval=correlation_interval(first, second),
            chart=chart(
                "The correlation among each year's clubs",
                years,
                ratio(sums[:, 0], np.sqrt(sums[:, 1] * sums[:, 2]), np.nan),
            ),
            topic=label,
        )

    p = [correlation_p(first, second, rng)] if len(year) >= _LEAST_PAIRS else []
    return Tests(label, np.array(p), describe)
