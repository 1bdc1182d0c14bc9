"""Scores, for a terminal."""

from collections.abc import Mapping, Sequence

from strategy.evaluation.bootstrap import Interval
from strategy.evaluation.scoring import Bin, Comparison
from trader.cli.tables import print_table
from trader.reporting.rows import FEWEST_GAMES
from trader.research import biases
from trader.research.biases import Bias, Breakdown
from trader.research.candidates import Ruling
from trader.research.scorecard import Scorecard

_GROUPS_SHOWN = 12


def interval(found: Interval | None, form: str = "+.5f") -> str:
    return format(found, form) if found else "too few games"


def print_scorecard(title: str, card: Scorecard) -> None:
    figures = {
        "Forecasts": f"{card.forecasts:,}",
        "Brier": f"{card.brier:.5f}",
        "Log loss": f"{card.log_loss:.5f}",
    }
    if card.misses:
        rmse, mae, bias = card.misses
        figures |= {"RMSE": f"{rmse:.3f}", "MAE": f"{mae:.3f}", "Bias": f"{bias:+.3f}"}
    print(title)
    print_table("", list(figures), [list(figures.values())], left=())
    if card.against:
        print_comparisons("Model", card.against)
    print_calibration("Decile", dict(enumerate(card.deciles, 1)))
    if card.lines:
        print_calibration("Line", {f"over {line}": found for line, found in card.lines.items()})
    for breakdown in card.breakdowns:
        _print_breakdown(breakdown)


def print_rulings(rulings: Sequence[Ruling]) -> None:
    for ruling in rulings:
        print_comparisons("Candidate", {"the frozen model": ruling.comparison})
        print(ruling)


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


def _print_breakdown(breakdown: Breakdown) -> None:
    by, measure, groups, found, too_small = breakdown
    if not groups:
        print(f"Nothing is tested by {by}: no group has {biases.FEWEST_GAMES} games. Choose a longer span.")
        return
    rows = [
        (
            *(_named(bias), f"{bias.games:,}", f"{bias.forecast:.3f}", f"{bias.observed:.3f}"),
            *(f"{bias.observed - bias.forecast:+.3f}", f"{bias.error:.3f}", f"{bias.q:.3f}"),
            _direction(bias) if bias.group in found else "within luck",
        )
        for bias in groups[: max(len(found), _GROUPS_SHOWN)]
    ]
    headers = (by.capitalize(), "Games", "Forecast", "Observed", "Miss", "S.e.", "q", "Model is")
    print_table(f"By {by}: {measure}", headers, rows, left=(0, 7))
    print(
        f"Wrong beyond luck in {len(found)} of {len(groups):,} groups by {by}, "
        f"at a false-discovery rate of {biases.FALSE_DISCOVERIES:.0%}."
        + (f" The {len(rows)} least likely to be luck are shown." if len(rows) < len(groups) else "")
        + (f" Not tested, with under {biases.FEWEST_GAMES} games: {too_small:,}." if too_small else "")
    )


def _named(bias: Bias) -> str:
    return bias.group if bias.club in ("", bias.group) else f"{bias.group} ({bias.club})"


def _direction(bias: Bias) -> str:
    return "too low" if bias.forecast < bias.observed else "too high"


def _reading(difference: Interval | None) -> str:
    if difference is None or difference.covers_zero:
        return "within luck"
    return "better" if difference.high < 0 else "worse"
