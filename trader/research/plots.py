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
    axes.legend()
    return _rendered(figure, path)


def _rendered(figure: Figure, path: Path) -> bytes:
    """The same figures give the same bytes."""
    kind, file = path.suffix[1:].lower(), io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "stakebook"}):
        figure.savefig(file, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return file.getvalue()
