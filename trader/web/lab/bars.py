"""Lays out a finding's chart. Places are percentages, so the picture stretches and its labels do not."""

from math import floor, log10
from typing import NamedTuple

from almanac.lab.report import Article

_MOST_TICKS = 7


class Bar(NamedTuple):
    year: int
    value: float
    left: float
    top: float
    height: float
    chosen: bool


class Layout(NamedTuple):
    bars: list[Bar]
    width: float
    """Of a bar."""
    levels: list[tuple[float, str]]
    years: list[tuple[float, int]]
    usual: list[tuple[float, float]]


def lay_out(article: Article) -> Layout:
    chart, finding = article.chart, article.finding
    first, count = chart.years[0], chart.years[-1] - chart.years[0] + 1
    low, high = min(0, *chart.values, *chart.usual), max(0, *chart.values, *chart.usual)
    room = high - low or 1

    def across(year: float) -> float:
        return round(100 * (year - first) / count, 2)

    def down(value: float) -> float:
        return round(100 * (high - value) / room, 2)

    bars = [
        Bar(
            year,
            value,
            across(year + 0.1),
            down(max(0, value)),
            round(100 * abs(value) / room, 2),
            finding.first_year <= year <= finding.last_year,
        )
        for year, value in zip(chart.years, chart.values, strict=True)
    ]
    step, apart = _step(room), max(1, round(_step(count)))
    levels = (step * times for times in range(int(low / step), int(high / step) + 1))
    return Layout(
        bars,
        across(first + 0.8),
        [(down(level), f"{level:g}".replace("-", "\N{MINUS SIGN}")) for level in levels],
        [(across(year + 0.5), year) for year in range(first, first + count) if year % apart == 0],
        [(across(year + 0.5), down(value)) for year, value in zip(chart.years, chart.usual, strict=False)],
    )


def _step(room: float) -> float:
    power = 10.0 ** floor(log10(room / _MOST_TICKS))
    return next(power * times for times in (1, 2, 5, 10) if room / (power * times) <= _MOST_TICKS)
