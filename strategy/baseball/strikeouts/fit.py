"""Fitting the strikeout model. A tick never imports this."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sports.baseball.records import FinishedGame, Result, Team
from strategy.baseball import ratings
from strategy.baseball.pregame import before_each
from strategy.baseball.ratings import Ratings
from strategy.baseball.strikeouts import effects
from strategy.baseball.strikeouts.effects import Effects, Pace
from strategy.baseball.strikeouts.hierarchy import plate_appearances
from strategy.baseball.strikeouts.laplace import Floats, Posterior, Trials, laplace
from strategy.baseball.strikeouts.model import MOST_BATTERS, StrikeoutModel, by_batter, hook_terms
from strategy.baseball.strikeouts.start import Start, Tilt, Workload, foresee
from strategy.baseball.strikeouts.terms import Scales, Slopes, halves

SEASON = 2430
"""Games."""
LEAST_GAMES = 200

_RIDGE = 0.01
"""Too slight to move a term that varies. It holds the others at zero."""


class Fitted(NamedTuple):
    """A model, and the states that it reads."""

    model: StrikeoutModel
    effects: Effects
    ratings: Ratings


def starts(game: FinishedGame) -> Iterator[tuple[Team, list[bool]]]:
    """Each side whose starter faced a batter, and whether he struck each one out."""
    for played, _, fielding in halves(game):
        turns = [
            turn.result is Result.STRIKEOUT for turn in played.appearances if turn.pitcher == fielding.starter
        ]
        if turns:
            yield fielding, turns


def fit(
    games: Sequence[FinishedGame], rated: Ratings, pace: Pace, solve: Callable[[Trials], Posterior] = laplace
) -> Fitted:
    """`games` are in order, `LEAST_GAMES` or more, and have plate appearances. `rated` has seen none of them.

    The last season's worth gives the slopes and scales. With those it updates through four seasons' worth,
    and the starts of the last three, as they looked beforehand, give the rest.
    """
    games = games[-4 * SEASON :]
    posterior = solve(plate_appearances(games[-SEASON:]))
    slopes = Slopes(*_rounded(posterior.means[: len(Slopes._fields)]))
    state = Effects(slopes=slopes, scales=Scales(*_rounded(posterior.scales)), pace=pace)

    def learn(game: FinishedGame) -> None:
        effects.update(state, game)
        ratings.update(rated, game)

    first, last = games[len(games) // 4].matchup.day, games[-1].ended
    seen = [
        (foresee(state, rated, game.matchup, fielding), turns[:MOST_BATTERS])
        for game in before_each(games, learn)
        if game.matchup.day >= first
        for fielding, turns in starts(game)
    ]
    count, table = len(seen), _tabulate(seen)
    del seen  # The regressions need its memory.
    length, (*tilt, form), (*hook, reprieve) = _regress(table)
    model = StrikeoutModel(
        slopes=slopes, scales=state.scales, pace=pace, tilt=Tilt(*tilt), form=form, length=Workload(*length),
        hook=tuple(hook), reprieve=reprieve, solver=solve.__name__, starts=count, first=first, last=last,
    )  # fmt: skip
    return Fitted(model, state, rated)


class _Starts(NamedTuple):
    """A row for each start. The last four have a column for each batter whom he might have faced."""

    workloads: Floats
    tilts: Floats
    played: NDArray[np.bool_]
    struck: NDArray[np.bool_]
    logits: Floats
    surplus: Floats
    """Strikeouts so far, less those that were due."""


def _tabulate(seen: Sequence[tuple[Start, list[bool]]]) -> _Starts:
    played = np.arange(MOST_BATTERS) < np.array([[len(turns)] for _, turns in seen])
    struck = np.zeros(played.shape, bool)
    struck[played] = np.concatenate([turns for _, turns in seen])
    logits, due = np.empty(played.shape), np.empty((len(seen), MOST_BATTERS + 1))
    for row, (start, _) in enumerate(seen):
        logits[row], due[row] = by_batter(start.logits)
    surplus = np.pad(struck.cumsum(axis=1), ((0, 0), (1, 0))) - due
    workloads, tilts = (
        _varying([each.workload for each, _ in seen]),
        _varying([each.tilt for each, _ in seen]),
    )
    return _Starts(workloads, tilts, played, struck, logits, surplus)


def _regress(table_of_starts: _Starts) -> tuple[list[float], list[float], list[float]]:
    """The length, with a row for each start; then the strikeout and the hook, with one for each batter."""
    workloads, tilts, played, struck, logits, surplus = table_of_starts
    faced = played.sum(axis=1)
    ridge = _RIDGE * np.eye(workloads.shape[1])
    length = np.linalg.solve(workloads.T @ workloads + ridge, workloads.T @ faced)

    start, before = np.array(np.nonzero(played), np.int32)
    strikeout = laplace(
        Trials(
            struck[played].astype(float), _terms(tilts, start, surplus[start, before]), offset=logits[played]
        )
    )
    # Taking the expected length to a tenth of a batter makes the hook's terms a small table.
    lengths, row = np.unique((workloads @ length).round(1), return_inverse=True)
    table = np.array([hook_terms(at + 1, each) for each in lengths.tolist() for at in range(MOST_BATTERS)])
    terms = _terms(table, row[start] * MOST_BATTERS + before, surplus[start, before + 1])
    hook = laplace(Trials(1.0 * (before + 1 == faced[start]), terms))
    return _rounded(length), _rounded(strikeout.means), _rounded(hook.means)


def _terms(table: Floats, rows: NDArray[np.integer], last: Floats) -> Floats:
    """Those rows of the table with one more column, made without a second copy of them."""
    terms: Floats = np.pad(table, ((0, 0), (0, 1)))[rows]
    terms[:, -1] = last
    return terms


def _varying(rows: Sequence[tuple[float, ...]]) -> Floats:
    """With zeros for any term but the first that never varies, which would take a share of the level."""
    table = np.array(rows, dtype=np.float64)
    table[:, 1:] *= np.ptp(table[:, 1:], axis=0) > 0
    return table


def _rounded(values: Floats) -> list[float]:
    """Without the last bits, in which one machine's linear algebra differs from another's."""
    return [round(float(value), 5) for value in values]
