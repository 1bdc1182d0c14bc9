"""Scores of predictions, alone and against somebody else's on the same games. Lower is better."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from strategy.evaluation.bootstrap import Interval, mean_interval
from strategy.evaluation.prediction import Key, Opinion, OverUnder, Prediction

Chances = TypeVar("Chances", bound=Any)
"""A float, a Decimal or an array."""

_FLOOR = 1e-9
"""A certainty that fails costs this much chance in log loss, and not infinity."""


class Score(NamedTuple):
    brier: float
    log_loss: float


class Pair(NamedTuple):
    """Two scores for the same question."""

    game: str
    ours: Score
    theirs: Score

    @property
    def brier_difference(self) -> float:
        return self.ours.brier - self.theirs.brier


class Comparison(NamedTuple):
    games: int
    ours: Score
    theirs: Score
    brier: Interval | None
    """Ours minus theirs."""
    log_loss: Interval | None


class Misses(NamedTuple):
    """Of a count's mean forecast, less what happened."""

    rmse: float
    mae: float
    bias: float


class Bin(NamedTuple):
    size: int
    forecast: float
    observed: float

    @property
    def error(self) -> float:
        """The standard error of `observed`, if the forecasts were right and independent."""
        return math.sqrt(self.forecast * (1 - self.forecast) / self.size)


def brier(chance: Chances, result: Chances) -> Chances:
    """Of a yes-or-no question, whose `result` is 1 or 0."""
    squared: Chances = (chance - result) ** 2
    return squared


def events(pmf: Sequence[float], actual: int, lines: Sequence[float]) -> list[tuple[float, bool]]:
    """The yes-or-no questions that a forecast answers: its chance of each, and whether that happened."""
    if lines:
        return [(1 - sum(pmf[: math.floor(line) + 1]), actual > line) for line in lines]
    return [(chance, actual == index) for index, chance in enumerate(pmf[:1] if len(pmf) == 2 else pmf)]


def score(pmf: Sequence[float], actual: int, lines: Sequence[float] = ()) -> Score:
    """Brier is summed over three outcomes or more, and averaged over a count's lines."""
    if len(pmf) == 2 and not lines:
        return score_event(pmf[0], actual == 0)
    squares = sum(brier(chance, happened) for chance, happened in events(pmf, actual, lines))
    return Score(squares / (len(lines) or 1), -math.log(max(pmf[actual] if actual < len(pmf) else 0, _FLOOR)))


def score_event(chance: float, happened: bool) -> Score:
    miss = 1 - chance if happened else chance
    return Score(miss * miss, -math.log(max(1 - miss, _FLOOR)))


def average(scores: Iterable[Score]) -> Score:
    return Score(*map(fmean, zip(*scores, strict=True)))


def misses(predictions: Iterable[Prediction]) -> Misses:
    errors = [prediction.mean - prediction.actual for prediction in predictions]
    return Misses(math.sqrt(fmean(error**2 for error in errors)), fmean(map(abs, errors)), fmean(errors))


def pair_up(
    predictions: Iterable[Prediction], opinions: Mapping[Key, Opinion], lines: Sequence[float]
) -> Iterator[Pair]:
    """For the predictions that have an opinion beside them. A push at the opinion's line is left out."""
    for prediction in predictions:
        opinion, pmf, actual = opinions.get(prediction.key), prediction.pmf, prediction.actual
        if isinstance(opinion, OverUnder):
            if actual != opinion.line:
                under = sum(pmf[: math.ceil(opinion.line)])
                over = 1 - sum(pmf[: math.floor(opinion.line) + 1])
                ours = score_event(over / max(over + under, _FLOOR), actual > opinion.line)
                yield Pair(prediction.game, ours, score_event(opinion.over, actual > opinion.line))
        elif opinion is not None:
            yield Pair(prediction.game, score(pmf, actual, lines), score(opinion, actual, lines))


def compare(pairs: Sequence[Pair]) -> Comparison:
    games = [pair.game for pair in pairs]
    return Comparison(
        len(set(games)),
        average(pair.ours for pair in pairs),
        average(pair.theirs for pair in pairs),
        mean_interval([pair.brier_difference for pair in pairs], games),
        mean_interval([pair.ours.log_loss - pair.theirs.log_loss for pair in pairs], games),
    )


def mean_by_game(differences: Iterable[tuple[str, float]]) -> list[float]:
    """One for each game, in the order given, as the promotion test takes them."""
    games: dict[str, list[float]] = {}
    for game, difference in differences:
        games.setdefault(game, []).append(difference)
    return [fmean(own) for own in games.values()]


def _tally(answers: Sequence[tuple[float, bool]]) -> Bin:
    return Bin(len(answers), *map(fmean, zip(*answers, strict=True)))


def deciles(predictions: Iterable[Prediction], lines: Sequence[float]) -> list[Bin]:
    """Calibration in ten bins of equal size, from the least likely events to the most."""
    answers = [answer for p in predictions for answer in events(p.pmf, p.actual, lines)]
    answers.sort(key=lambda answer: answer[0])  # Not by outcome too, which would split ties by result.
    edges = sorted({len(answers) * tenth // 10 for tenth in range(11)})
    return [_tally(answers[start:end]) for start, end in pairwise(edges)]


def at_line(predictions: Iterable[Prediction], line: float) -> Bin:
    return _tally([events(p.pmf, p.actual, [line])[0] for p in predictions])
