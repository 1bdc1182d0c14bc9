"""Research charts. The file's ending picks the format."""

import io
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from strategy.evaluation.scoring import Bin
from trader.reporting.rows import Estimate
from trader.research.settings_grid import in_words
from trader.research.sweep import Sweep

_WIDE_RANGE = 20
"""Equity that spans more than this factor is drawn on a logarithmic scale."""
_NAMED = 12
"""More settings than this are too many to name on a chart."""


def calibration(bins: Sequence[Bin], title: str, path: Path) -> bytes:
    figure = Figure(figsize=(4.6, 4.6), layout="constrained")
    axes = figure.subplots()
    forecasts = [each.forecast for each in bins]
    axes.axline((forecasts[0], forecasts[0]), slope=1, color="0.7", linewidth=1)
    errors = [1.96 * each.error for each in bins]
    axes.errorbar(forecasts, [each.observed for each in bins], errors, fmt="o", markersize=4)
    axes.set(title=title, xlabel="Forecast, by decile", ylabel="Observed, with 95% range")
    return _rendered(figure, path)


def equity(curves: Mapping[str, Mapping[date, Decimal]], title: str, path: Path) -> bytes:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    for name, curve in curves.items():
        axes.step(
            np.array(list(curve), "datetime64[D]"), list(map(float, curve.values())), where="post", label=name
        )
    axes.set(title=title, ylabel="Equity, dollars")
    amounts = [amount for curve in curves.values() for amount in curve.values()]
    if 0 < _WIDE_RANGE * min(amounts) < max(amounts):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.legend()
    return _rendered(figure, path)


def sweep(found: Sweep, title: str, path: Path) -> bytes:
    """Each setting's growth on the later seasons against the earlier. Luck falls below the diagonal."""
    figure = Figure(figsize=(8, 5.5), layout="constrained")
    axes = figure.subplots()
    axes.axline((0, 0), slope=1, color="0.7", linewidth=1, label="The same in both")
    for at, row in enumerate(found.rows):
        (x, across), (y, up) = _in_percent(row.earlier.growth), _in_percent(row.later.growth)
        chosen = at == found.best
        colour, label = ("C3", f"Chosen: {in_words(row.values)}") if chosen else ("C0", None)
        axes.errorbar(x, y, up, across, fmt="none", color=colour, alpha=0.8 if chosen else 0.15, linewidth=1)
        axes.plot(x, y, "o", color=colour, markersize=4, label=label, zorder=3 + chosen)
        if len(found.rows) <= _NAMED:
            axes.annotate(", ".join(row.values.values()), (x, y), (4, 4), textcoords="offset points", size=8)
    axes.set(
        title=title,
        xlabel=f"Growth a season before {found.split}, %, with 95% range",
        ylabel=f"Growth a season from {found.split}, %",
    )
    axes.legend()
    return _rendered(figure, path)


def _in_percent(found: Estimate | None) -> tuple[float, list[list[float]] | None]:
    """With the distances down and up to the ends of its interval."""
    if found is None or found.low is None or found.high is None:
        return 100 * found.value if found else 0, None
    return 100 * found.value, [[100 * abs(found.value - end)] for end in (found.low, found.high)]


def _rendered(figure: Figure, path: Path) -> bytes:
    """The same figures give the same bytes."""
    kind, file = path.suffix[1:].lower(), io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "stakebook"}):
        figure.savefig(file, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return file.getvalue()
