"""A family's walk-forward predictions, beside everyone else's for the same games."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from db.database import Database
from strategy.protocol import load_protocol
from strategy.research.prediction import Key, Opinion, Prediction
from strategy.research.scoring import Pair, pair_up
from trader.research import markets
from trader.research.board import KALSHI, LISTED, Board
from trader.research.study import Study, Trial, find_study, predict
from wire.errors import BadInput


@dataclass(frozen=True)
class Evaluation:
    study: Study[Any]
    predictions: Sequence[Prediction]
    others: dict[str, list[Pair]]
    """Baselines, then prices and other people's forecasts. None is empty."""

    def common_to(self, names: Collection[str]) -> "Evaluation":
        """Only the games that all of these cover."""
        known = {name.lower(): name for name in self.others}
        games = {prediction.game for prediction in self.predictions}
        for name in names:
            if name.lower() not in known:
                raise BadInput(
                    f"Nothing named {name!r} covers these games. There are: {', '.join(self.others)}."
                )
            games &= {pair.game for pair in self.others[known[name.lower()]]}
        if not games:
            raise BadInput(f"No game is covered by all of {', '.join(names)}.")
        others = {name: [pair for pair in pairs if pair.game in games] for name, pairs in self.others.items()}
        predictions = [prediction for prediction in self.predictions if prediction.game in games]
        return Evaluation(self.study, predictions, {name: pairs for name, pairs in others.items() if pairs})


def evaluate(database: Database, family: str, trial: Trial, competition: str | None = None) -> Evaluation:
    study = find_study(family)
    history = study.history(database, trial.last, competition)
    listed = any(
        markets.collection(series).keys(database, trial.first, trial.last + LISTED) for series in study.series
    )
    predictions = predict(study, history, replace(trial, trading=listed))
    opinions: dict[str, dict[Key, Opinion]] = defaultdict(dict)
    for prediction in predictions:
        for name, opinion in prediction.baselines.items():
            opinions[name][prediction.key] = opinion
    others = {
        name: list(pair_up(predictions, views, study.lines))
        for name, views in {**opinions, **study.rivals(database, predictions)}.items()
    }
    if listed:
        board = Board()
        board.add(database, family, study, history, predictions)
        others[KALSHI] = board.against_kalshi(board.quotes(database), predictions, load_protocol())
    return Evaluation(study, predictions, {name: pairs for name, pairs in others.items() if pairs})
