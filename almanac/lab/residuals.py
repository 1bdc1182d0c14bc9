"""What is left of each club's line in each game, once the ordinary causes are taken out."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from sklearn.ensemble import HistGradientBoostingRegressor

from almanac.lab.grouping import Floats, Rows, encode, means, one_of_each, ratio, totals

CONTEXT = ("year", "month", "night", "home")
"""Not club or park: with those and the year, the trees would learn the very things that are sought."""
_CLUBS = ("franchise", "opponent")
_ROUNDS = 8
_PRIOR_GAMES = 50


def context_model(table: pl.DataFrame, observed: Floats, seed: int) -> Floats:
    """What an average club would have had. Games of one context are fitted as one weighted row."""
    contexts = encode(table, CONTEXT)
    features = table[one_of_each(contexts)].select(pl.col(CONTEXT).cast(pl.Float64)).to_numpy()
    averages = means(contexts, observed)
    counts = totals(contexts, (~np.isnan(observed)).astype(np.float32))
    expected = np.zeros_like(averages)
    for column in np.flatnonzero(np.nansum(averages, axis=0) > 0):
        known = counts[:, column] > 0
        trees = HistGradientBoostingRegressor(
            loss="poisson",
            learning_rate=0.2,
            max_iter=60,
            min_samples_leaf=4,
            l2_regularization=500,
            early_stopping=False,
            random_state=seed,
        )
        trees.fit(features[known], averages[known, column], sample_weight=counts[known, column])
        expected[:, column] = trees.predict(features)
    return expected[contexts]


def backfit(values: Floats, scale: Floats, factors: Sequence[Rows], priors: Sequence[float]) -> list[Floats]:
    """Fit an effect for each level of each factor, in turn until they settle, and give each factor's part.

    An effect is a multiple of `scale`, so a park that adds a tenth to home runs adds few in an era that
    had few. It is shrunk as if the level had a `prior` number of games more, with no effect.
    """
    left = np.nan_to_num(values)
    scale = np.where(np.isnan(values), 0, scale)
    added = [prior * scale.mean(axis=0) for prior in priors]
    sizes = [totals(factor, scale) + extra for factor, extra in zip(factors, added, strict=True)]
    effects = [np.zeros_like(size) for size in sizes]
    for _ in range(_ROUNDS):
        for factor, extra, size, effect in zip(factors, added, sizes, effects, strict=True):
            step = ratio(totals(factor, left) - extra * effect, size)
            effect += step
            left -= step.take(factor, axis=0) * scale
    return [effect.take(factor, axis=0) * scale for factor, effect in zip(factors, effects, strict=True)]


def residuals(table: pl.DataFrame, observed: Floats, seed: int) -> tuple[Floats, Floats, Floats]:
    """`Games.adjusted`, `Games.residual` and `Games.in_season`.

    Parks are fitted beside each club's seasons. Fitted beside its long run, a park that was used for
    a few years would take the blame for the pitchers of those years.
    """
    expected = context_model(table, observed, seed)
    adjusted = observed - expected
    seasons = [encode(table, [club, "year"]) for club in _CLUBS]
    own, opposing, park = backfit(
        adjusted, expected, [*seasons, encode(table, ["park"])], (0, 0, _PRIOR_GAMES)
    )
    franchises = [encode(table, [club]) for club in _CLUBS]
    lasting = backfit(adjusted - park, expected, franchises, (_PRIOR_GAMES, _PRIOR_GAMES))
    return adjusted, adjusted - park - sum(lasting), adjusted - park - own - opposing
