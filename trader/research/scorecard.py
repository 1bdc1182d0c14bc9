"""All the figures that a walk-forward reports."""

from collections.abc import Iterable
from typing import NamedTuple

from strategy.evaluation import scoring
from strategy.evaluation.scoring import Bin, Comparison, Misses
from trader.research.biases import Breakdown, break_down
from trader.research.evaluation import Evaluation


class Scorecard(NamedTuple):
    forecasts: int
    brier: float
    log_loss: float
    misses: Misses | None
    """Only a count has these."""
    against: dict[str, Comparison]
    deciles: list[Bin]
    lines: dict[float, Bin]
    breakdowns: list[Breakdown]


def scorecard(found: Evaluation, groupings: Iterable[str]) -> Scorecard:
    study, predictions = found.study, found.predictions
    total = scoring.average(scoring.score(p.pmf, p.actual, study.lines) for p in predictions)
    return Scorecard(
        forecasts=len(predictions),
        brier=total.brier,
        log_loss=total.log_loss,
        misses=None if study.outcomes else scoring.misses(predictions),
        against={name: scoring.compare(pairs) for name, pairs in found.others.items()},
        deciles=scoring.deciles(predictions, study.lines),
        lines={line: scoring.at_line(predictions, line) for line in study.lines},
        breakdowns=[break_down(study, predictions, by) for by in groupings],
    )
