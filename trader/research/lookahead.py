"""The look-ahead check: change or remove everything from a game's start onward, and forecast it again."""

import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from strategy.evaluation.prediction import Prediction
from trader.plugins.study import History, Study, Trial, predict

_TOLERANCE = 1e-9
"""Sums taken in another order differ by less than this."""


class Probe(NamedTuple):
    kind: str
    target: Prediction
    shift: float
    """The most that any chance moved."""

    @property
    def leaked(self) -> bool:
        return not self.shift <= _TOLERANCE


def probe(study: Study[History], history: History, trial: Trial, games: int) -> Iterator[Probe]:
    """One game of each kind that the study fears, then `games` more at random. Each takes a whole walk."""
    predictions = predict(study, history, trial)
    chooser = random.Random(0)
    targets = []
    for kind, ids in study.pitfalls(history).items():
        named = set(ids)
        if among := [prediction for prediction in predictions if prediction.game in named]:
            targets.append((kind, chooser.choice(among)))
    targets += [("at random", target) for target in chooser.sample(predictions, min(games, len(predictions)))]
    for kind, target in targets:
        again = study.walk(study.rewrite(history, target, trial), replace(trial, last=target.day))
        # A forecast that is no longer made depended on what was taken away.
        pmf = next((prediction.pmf for prediction in again if prediction.key == target.key), ())
        yield Probe(kind, target, max(abs(a - b) for a, b in zip_longest(target.pmf, pmf, fillvalue=0.0)))
