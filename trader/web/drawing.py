"""Charts as SVG files that follow the reader's light or dark setting. Their words are all in the page."""

import gc
import io
from datetime import timedelta
from typing import Any

import matplotlib
import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from trader.web.charts import Calibration, Chart, Equity, Histogram, Ranges
from wire.clock import EASTERN

_SHADES = {
    "ink": ("#16202b", "#e7e9ec"),
    "soft": ("#5b6573", "#9aa4b1"),
    "rule": ("#e3e1da", "#2a313a"),
    "accent": ("#1f4e8c", "#8ab4f0"),
    "up": ("#13694a", "#58c79b"),
    "down": ("#b02f26", "#f28b80"),
}
INK, SOFT, RULE, ACCENT, UP, DOWN = (light for light, _ in _SHADES.values())
_STYLE = (
    "<style>text{font-family:system-ui,sans-serif!important}"
    f":root{{{''.join(f'--{name}:{light};' for name, (light, _) in _SHADES.items())}}}"
    "@media(prefers-color-scheme:dark){"
    f":root{{{''.join(f'--{name}:{dark};' for name, (_, dark) in _SHADES.items())}}}}}</style></svg>"
)
_LOOK: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "stakebook",
    "text.parse_math": False,
    "font.size": 11.5,
    "axes.labelcolor": SOFT,
    "axes.edgecolor": RULE,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": RULE,
    "xtick.color": RULE,
    "xtick.labelcolor": SOFT,
    "ytick.labelcolor": SOFT,
    "ytick.major.size": 0,
    "ytick.major.pad": 7,
    **{f"axes.spines.{side}": False for side in ("top", "left", "right")},
}


def draw(chart: Chart) -> bytes:
    svg = _plot(chart)
    gc.collect(1)  # A figure is all cycles, and the command line makes the collector's own passes rare.
    for name, (light, _) in _SHADES.items():
        svg = svg.replace(light, f"var(--{name})")
    return svg.replace("</svg>", _STYLE).encode()


def _plot(chart: Chart) -> str:
    with matplotlib.rc_context(_LOOK):
        figure, file = Figure(figsize=(chart.width / 72, chart.height / 72)), io.StringIO()
        left, below = {Equity: (58, 26), Histogram: (42, 24)}.get(type(chart), (48, 40))
        figure.subplots_adjust(left / chart.width, below / chart.height, 1 - 14 / chart.width, 0.97)
        axes = figure.subplots()
        axes.yaxis.set_major_locator(ticker.MaxNLocator(7, steps=[1, 2, 5, 10]))
        match chart:
            case Equity():
                _equity(axes, chart)
            case Calibration():
                _calibration(axes, chart)
            case Ranges():
                _ranges(axes, chart)
            case Histogram():
                _histogram(axes, chart)
        figure.savefig(file, format="svg", transparent=True, metadata={"Date": None})
    return file.getvalue()


def _equity(axes: Axes, chart: Equity) -> None:
    calendar: Any = dates
    times, equity = (np.array(column) for column in zip(*chart.points, strict=True))
    deposited, totals = (np.array(column) for column in zip(*chart.paid_in, strict=True))
    end: Any = max(times[-1], times[0] + timedelta(days=4), *chart.protocol_changes)
    paid_in = totals[np.maximum(0, np.searchsorted(deposited, times, "right") - 1)]
    axes.fill_between(times, paid_in, np.maximum(equity, paid_in), step="post", color=UP, alpha=0.16, lw=0)
    axes.fill_between(times, paid_in, np.minimum(equity, paid_in), step="post", color=DOWN, alpha=0.16, lw=0)
    axes.step(np.append(deposited, end), [*totals, totals[-1]], where="post", color=SOFT, lw=1, dashes=(4, 3))
    axes.step(times, equity, where="post", color=INK, lw=1.6)
    axes.plot(times[-1:], equity[-1:], "o", color=INK, markersize=5, clip_on=False)
    axes.plot(deposited, totals, "D", color=ACCENT, markersize=5.5, clip_on=False)
    for change in chart.protocol_changes:
        axes.axvline(calendar.date2num(change), color=ACCENT, lw=1, dashes=(1, 2))
    low, high = axes.get_ylim()
    room = max(0, 5 - (high - low) / 2)
    axes.set(xlim=(times[0], end), ylim=(low - room, high + room))
    locator = calendar.AutoDateLocator(EASTERN, minticks=2, maxticks=max(5, chart.width // 110))
    years = end - times[0] > timedelta(days=270)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(calendar.DateFormatter("%b %Y" if years else "%d %b", EASTERN))
    axes.yaxis.set_major_formatter(lambda amount, _: _dollars(amount))


def _dollars(amount: float) -> str:
    size = f"${abs(amount) / 1000:g}k" if abs(amount) >= 10_000 else f"${abs(amount):,.0f}"
    return "\N{MINUS SIGN}" * int(amount < 0) + size


def _calibration(axes: Axes, chart: Calibration) -> None:
    forecast, observed, error = np.array([(d.forecast, d.observed, d.error) for d in chart.deciles]).T
    axes.axline((forecast[0], forecast[0]), slope=1, color=SOFT, lw=1, dashes=(4, 3))
    axes.errorbar(forecast, observed, 1.96 * error, fmt="o", color=ACCENT, markersize=5, lw=1.2)
    low, high = axes.get_ylim()
    axes.set(xlabel="The model's chance", ylim=(max(low, -0.02), min(high, 1.02)))
    axes.xaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))


def _ranges(axes: Axes, chart: Ranges) -> None:
    axes.axhline(0, color=SOFT, lw=1)
    for place, bucket in enumerate(chart.buckets):
        found = bucket.found
        if found.low is not None and found.high is not None:
            axes.plot([place, place], [100 * found.low, 100 * found.high], color=ACCENT, lw=1.2)
        face = "none" if found.low is None else ACCENT
        axes.plot(place, 100 * found.value, "o", color=ACCENT, markerfacecolor=face, markersize=6)
        if bucket.claimed is not None:
            axes.plot([place - 0.25, place + 0.25], [100 * bucket.claimed] * 2, color=INK, lw=2)
    count = len(chart.buckets)
    named = range(count - 1, -1, -1 - (count - 1) // 5)
    axes.set_xticks(named, [chart.buckets[place].label for place in named])
    axes.set(xlim=(-0.7, count - 0.3), xlabel=chart.across)
    axes.yaxis.set_major_formatter(lambda cents, _: ticker.Formatter.fix_minus(f"{cents:zg}¢"))


def _histogram(axes: Axes, chart: Histogram) -> None:
    shown = chart.pmf[: 1 + int(np.searchsorted(np.cumsum(chart.pmf), 0.998))]
    first = int(np.searchsorted(np.cumsum(shown), 0.0005))
    axes.bar(range(first, len(shown)), shown[first:], 0.8, color=ACCENT)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(9, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
