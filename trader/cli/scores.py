"""Scores, for a terminal."""

from collections.abc import Mapping, Sequence

from strategy.evaluation import scoring
from strategy.evaluation.bootstrap import Interval
from strategy.evaluation.prediction import Prediction
from strategy.evaluation.scoring import Bin, Comparison
from trader.cli.tables import print_table
from trader.reporting.rows import FEWEST_GAMES


def interval(found: Interval | None, form: str = "+.5f") -> str:
    return format(found, form) if found else "too few games"


def print_scores(
    title: str, predictions: Sequence[Prediction], lines: Sequence[float], *, count: bool
) -> None:
    total = scoring.average(scoring.score(p.pmf, p.actual, lines) for p in predictions)
    figures = {
        "Forecasts": f"{len(predictions):,}",
        "Brier": f"{total.brier:.5f}",
        "Log loss": f"{total.log_loss:.5f}",
    }
    if count:
        rmse, mae, bias = scoring.misses(predictions)
        figures |= {"RMSE": f"{rmse:.3f}", "MAE": f"{mae:.3f}", "Bias": f"{bias:+.3f}"}
    print(title)
    print_table("", list(figures), [list(figures.values())], left=())


def print_comparisons(ours: str, comparisons: Mapping[str, Comparison]) -> None:
    for measure, title in (("brier", "Brier"), ("log_loss", "Log loss")):
        rows = []
        for name, found in comparisons.items():
            difference: Interval | None = getattr(found, measure) if found.games >= FEWEST_GAMES else None
            scores = (f"{getattr(side, measure):.5f}" for side in (found.ours, found.theirs))
            rows.append((name, f"{found.games:,}", *scores, interval(difference), _reading(difference)))
        headers = ("Against", "Games", ours, "Theirs", "Difference [95%]", f"{ours} is")
        print_table(f"{title}, on the same games. Lower is better", headers, rows, left=(0, 5))


def print_calibration(heading: str, bins: Mapping[object, Bin]) -> None:
    rows = [
        (name, f"{each.size:,}", f"{each.forecast:.3f}", f"{each.observed:.3f}", f"{each.error:.3f}")
        for name, each in bins.items()
    ]
    print_table(
        f"Calibration by {heading.lower()}", (heading, "Events", "Forecast", "Observed", "S.e."), rows
    )


def _reading(difference: Interval | None) -> str:
    if difference is None or difference.covers_zero:
        return "within luck"
    return "better" if difference.high < 0 else "worse"
