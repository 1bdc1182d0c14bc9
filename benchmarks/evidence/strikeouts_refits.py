"""Would the strikeout model gain from a whole refit each month, on top of its update?

    python -m benchmarks.evidence.strikeouts_refits sqlite:///research.db

It scores 2023 and 2024, which are among the seasons that the model's terms were chosen on.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, timedelta
from itertools import pairwise

import typer

from db.database import Database
from strategy.baseball.ratings import Ratings
from strategy.baseball.strikeouts.effects import Pace
from strategy.baseball.strikeouts.fit import fit
from strategy.evaluation.bootstrap import mean_interval
from strategy.evaluation.prediction import Prediction
from strategy.evaluation.scoring import misses, score
from trader.baseball.research.history import History
from trader.baseball.research.strikeouts import games_before, go_on
from trader.plugins.study import Trial, find_study

STUDY = find_study("strikeouts")
YEARS = (2023, 2024)
END = date(YEARS[-1] + 1, 1, 1)
REFITS = {
    "each winter": [date(year, 1, 1) for year in YEARS],
    "each month": [date(year, month, 1) for year in YEARS for month in (1, 5, 6, 7, 8, 9, 10)],
    "never": [date(YEARS[0], 1, 1)],
}


def walk(history: History, refits: Sequence[date]) -> Iterator[Prediction]:
    for first, following in pairwise([*refits, END]):
        fitted = fit(games_before(history, first), Ratings(births=history.births), Pace())
        yield from go_on(fitted, history.games, Trial(first, following - timedelta(1)))


def main(database_url: str) -> None:
    with closing(Database(database_url)) as database:
        history = STUDY.history(database, END, None)
    usual: list[float] = []
    for name, refits in REFITS.items():
        began = time.process_time()
        starts = list(walk(history, refits))
        seconds, missed = time.process_time() - began, misses(starts)
        losses = [score(start.pmf, start.actual).log_loss for start in starts]
        usual = usual or losses
        gains = [1e4 * (theirs - ours) for ours, theirs in zip(losses, usual, strict=True)]
        gain = mean_interval(gains, [start.game for start in starts])
        typer.echo(
            f"{name}: {len(starts):,} starts, RMSE {missed.rmse:.4f}, bias {missed.bias:+.3f}, "
            f"log score x 10,000 {gain:+.1f}, {seconds:.0f} s"
        )


if __name__ == "__main__":
    typer.run(main)
