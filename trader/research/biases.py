"""Where a model is wrong: the groups of games whose results differ from its forecasts by more than luck."""

import calendar
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from strategy.evaluation.prediction import Prediction
from trader.plugins.study import AnyStudy
from wire.errors import BadInput

FALSE_DISCOVERIES = 0.05
FEWEST_GAMES = 20
"""In a smaller group, the sum of the misses is too far from normal to test."""

_SIDES = ("away", "home")


class Bias(NamedTuple):
    group: str
    club: str
    """The one that most of its games are of, as for a park or a player. Otherwise blank."""
    games: int
    forecast: float
    observed: float
    error: float
    """The standard error of the difference between them."""
    p: float
    q: float = 1.0
    """The least false-discovery rate at which this group is a finding."""


class Breakdown(NamedTuple):
    by: str
    measure: str
    """What `forecast` and `observed` are the means of."""
    groups: list[Bias]
    """The least likely to be luck comes first."""
    found: list[str]
    too_small: int


class _Miss(NamedTuple):
    game: str
    club: str
    forecast: float
    observed: float
    variance: float
    """Of what is observed, if the forecast is right."""


def offered(study: AnyStudy, asked: Iterable[str]) -> list[str]:
    """The groupings that were asked for, if the study has them all."""
    known, wanted = ("month", "club", *study.groupings), list(dict.fromkeys(asked))
    for by in wanted:
        if by not in known:
            raise BadInput(f"This family cannot be broken down by {by!r}. Choose from: {', '.join(known)}.")
    return wanted


def break_down(study: AnyStudy, predictions: Sequence[Prediction], by: str) -> Breakdown:
    """A game is in both of its clubs' groups, so the correction is one that holds under any dependence."""
    members = defaultdict(list)
    for prediction in predictions:
        values = _values(study, prediction)
        most = max(values[: len(prediction.pmf)])
        for group, side in _groups(prediction, by):
            miss = _miss(prediction, side, values)
            members[group].append(_mirrored(miss, most) if side == "away" and study.opposed else miss)
    tested = _with_rates(bias for group, misses in members.items() if (bias := _test(group, misses)))
    found = [bias.group for bias in tested if bias.q <= FALSE_DISCOVERIES]
    own_side = study.opposed and any(side for _, side in _groups(predictions[0], by))
    return Breakdown(by, _measure(study, own_side=own_side), tested, found, len(members) - len(tested))


def _with_rates(biases: Iterable[Bias]) -> list[Bias]:
    """In order of p, with Benjamini and Yekutieli's q. Loading statsmodels for it would take 100 MB."""
    ranked = list(enumerate(sorted(biases, key=lambda bias: (bias.p, bias.group)), 1))
    scale = len(ranked) * sum(1 / rank for rank, _ in ranked)
    rates = [bias.p * scale / rank for rank, bias in ranked]
    return [bias._replace(q=min(1.0, *rates[rank - 1 :])) for rank, bias in ranked]


def _groups(prediction: Prediction, by: str) -> Iterator[tuple[str, str]]:
    """Each with the side that it belongs to, if it is not the whole game's."""
    facts = {"away_club": prediction.away, "home_club": prediction.home, **prediction.facts}
    if by == "month":
        yield calendar.month_name[prediction.day.month], ""
    elif by in facts:
        yield str(facts[by]), ""
    else:
        for side in (prediction.side,) if prediction.side in _SIDES else _SIDES:
            if member := facts.get(f"{side}_{by}"):
                yield str(member), side


def _values(study: AnyStudy, prediction: Prediction) -> list[float]:
    """A count is worth itself. The first outcome is worth 1 and the last 0, so a draw is worth a half."""
    places = range(max(len(prediction.pmf), prediction.actual + 1))
    return [1 - place / places[-1] if study.outcomes else place for place in places]


def _miss(prediction: Prediction, side: str, values: Sequence[float]) -> _Miss:
    weighted = list(zip(prediction.pmf, values, strict=False))
    mean = sum(chance * value for chance, value in weighted)
    variance = sum(chance * (value - mean) ** 2 for chance, value in weighted)
    club = prediction.away if side == "away" else prediction.home
    return _Miss(prediction.game, club, mean, values[prediction.actual], variance)


def _mirrored(miss: _Miss, most: float) -> _Miss:
    return miss._replace(forecast=most - miss.forecast, observed=most - miss.observed)


def _test(group: str, misses: Sequence[_Miss]) -> Bias | None:
    """Forecasts of one game share its luck, so the spread of whole games counts where it is the wider."""
    by_game: dict[str, float] = defaultdict(float)
    for miss in misses:
        by_game[miss.game] += miss.observed - miss.forecast
    if len(by_game) < FEWEST_GAMES:
        return None
    total = sum(by_game.values())
    seen = sum(each**2 for each in by_game.values())
    spread = math.sqrt(max(seen, sum(miss.variance for miss in misses)))
    p = 2 * NormalDist().cdf(-abs(total) / spread) if spread else 1.0
    forecast, observed = fmean(miss.forecast for miss in misses), fmean(miss.observed for miss in misses)
    club, count = Counter(miss.club for miss in misses).most_common(1)[0]
    return Bias(
        group,
        club if 2 * count > len(misses) else "",
        len(by_game),
        forecast,
        observed,
        spread / len(misses),
        p,
    )


def _measure(study: AnyStudy, *, own_side: bool) -> str:
    if not study.outcomes:
        return f"{study.counted}, from its own side" if own_side else study.counted
    first, *between, _ = study.outcomes
    return (
        f"how often the result is '{first}'"
        + (f", with '{between[0]}' as a half" if between else "")
        + (", as if its side were always the home side" if own_side else "")
    )
