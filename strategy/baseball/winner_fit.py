"""Fitting the winner model. A tick never imports this."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
from statsmodels.discrete.discrete_model import Logit, Poisson

from sports.baseball.records import FinishedGame
from strategy.baseball.method import Method
from strategy.baseball.outlook import Attack, Outlook
from strategy.baseball.ratings import Ratings
from strategy.baseball.winner import WinnerModel

LEAST_GAMES = 2000

UNFITTED = WinnerModel(home=0.14, weights=Attack(*[0.35] * len(Attack._fields)))
"""For a walk-forward with too little behind it: home sides win 53.5%, and every run counts alike."""


class Example(NamedTuple):
    day: date
    ended: date
    numbers: tuple[float, ...]
    """The visitors' runs and the home side's, the runs usual there, then each side's `Attack`."""


def example(state: Ratings, game: FinishedGame) -> Example:
    """`state` is from before the game."""
    matchup = game.matchup
    outlook = Outlook(state, matchup.day.year)
    away, home = outlook.attacks(matchup)
    usual = outlook.level(matchup.park) * matchup.innings / 9
    return Example(matchup.day, game.ended, (game.away.runs, game.home.runs, usual, *away, *home))


def fit(examples: Sequence[Example], method: Method) -> WinnerModel:
    """Weigh the terms on each side's runs, which say far more than who won; then scale them to wins."""
    table = np.array([each.numbers for each in examples])
    away_runs, home_runs, usual = table[:, :3].T
    away, home = np.hsplit(table[:, 3:], 2)
    ones = np.ones(len(table))
    sides = np.vstack([np.column_stack([away, ones, 0 * ones]), np.column_stack([home, ones, ones])])
    runs = Poisson(np.r_[away_runs, home_runs], sides, exposure=np.r_[usual, usual], check_rank=False)
    terms = runs.fit(start_params=np.zeros(sides.shape[1]), disp=False).params[:-2]

    decided = away_runs != home_runs
    lead = np.column_stack([ones, (home - away) @ terms])[decided]
    home_edge, scale = Logit((home_runs > away_runs)[decided], lead).fit(disp=False).params
    # Rounding hides the last bits, in which one machine's linear algebra differs from another's.
    return WinnerModel(
        home=round(float(home_edge), 5),
        weights=Attack(*(round(float(scale * term), 5) for term in terms)),
        method=method,
        games=len(examples),
        first=examples[0].day,
        last=examples[-1].day,
    )
