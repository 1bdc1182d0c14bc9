"""Plate appearances as trials of the hierarchical model."""

from collections.abc import Sequence

import numpy as np

from sports.baseball.records import FinishedGame, Result
from strategy.baseball.strikeouts.laplace import Trials
from strategy.baseball.strikeouts.terms import halves, meetings, setting


def plate_appearances(games: Sequence[FinishedGame]) -> Trials:
    """The terms are those of `Slopes`, and the groups those of `Scales`."""
    umpires: dict[str, int] = {}
    sides: list[tuple[float, ...]] = []
    turns = []
    for game in games:
        matchup, umpire = game.matchup, umpires.setdefault(game.matchup.umpire, len(umpires))
        for played, _, fielding in halves(game):
            turns += [
                (len(sides), turn.result is Result.STRIKEOUT, turn.pitcher, turn.batter, *terms)
                for turn, terms in meetings(played, fielding.starter)
            ]
            sides.append((matchup.park, umpire, *setting(matchup, fielding)))
    turn = np.array(turns)
    side = np.array(sides)[turn[:, 0]]
    groups = [np.unique(ids, return_inverse=True)[1] for ids in (*turn[:, 2:4].T, *side[:, :2].T)]
    return Trials(turn[:, 1].astype(float), np.hstack([side[:, 2:], turn[:, 4:]]), groups)
