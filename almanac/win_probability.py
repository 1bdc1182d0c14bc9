"""The chance of winning from any state of a game, by a Markov chain on bases and outs.

The chain's steps are counted from the plays of the nearest seasons, and then tilted by how plays differ in
each situation: the phase of the game, the side at bat and its lead. The rules of the game then give the
chance exactly, working back from the last half-inning.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer]

STATES = 24
"""A state is eight times the outs, plus 1, 2 and 4 for a runner on first, second and third."""
OVER = STATES
"""The state after the third out."""
USUAL_SWING = 0.035
"""How far the average play is expected to move the chance. That is a leverage of 1."""

_FIRST, _MIDDLE, _LAST = range(3)
"""The first inning has the top of the order, and the last has the closer."""
_MARGINS = (-5, -3, -1, 0, 1, 2, 4, 6)
"""Each starts a class of the batting side's lead. A club that is ahead is more often the better one."""
_SHAPE = {"phase": 3, "side": 2, "margin": len(_MARGINS) + 1, "state": STATES, "next": STATES + 1, "runs": 5}
_ERA_HALF_LIFE, _SITUATION_HALF_LIFE = 2, 16
"""Years. How a situation differs from the rest takes more plays to see, and changes more slowly."""
_PRIOR = 100
"""Plays. A rare state in one situation leans this much on the same state in all of them."""
_ON_SECOND = 2
_WIDEST = 20
_LEADS = np.arange(-_WIDEST, _WIDEST + 1)
_MARGIN_OF = np.searchsorted(_MARGINS, _LEADS, "right")
_RUNS = np.arange(_SHAPE["runs"])
_UNSEEN = 1e-9 * np.outer(np.arange(STATES + 1) == OVER, _RUNS == 0)
"""Added to the counts, so that an inning ends even from a state that no play began in."""


class Rules(NamedTuple):
    scheduled_innings: int = 9
    placed_runner: bool = False
    home_bats_first: bool = False


def situations(plays: pl.DataFrame, accounts: pl.DataFrame) -> pl.DataFrame:
    """Adds each game's rules, and the `half` (from 0), `state` and batting side's `lead` before each play."""
    side = pl.col("side")
    rules = accounts.select("year", *Rules._fields, game="id")
    occupied = (pl.col(base).is_not_null() * 2**at for at, base in enumerate(("first", "second", "third")))
    return plays.join(rules, "game", maintain_order="left").with_columns(
        half=2 * (pl.col("inning") - 1).clip(0) + (side != pl.col("home_bats_first").cast(pl.Int16)),
        state=8 * pl.col("outs").clip(0, 2) + pl.sum_horizontal(occupied).cast(pl.Int16),
        lead=(pl.col("home_runs") - pl.col("away_runs")) * (2 * side - 1),
    )


def count_transitions(situations: pl.DataFrame) -> pl.DataFrame:
    inning, outs = pl.col("inning"), pl.col("outs") + pl.col("outs_made")
    later = pl.when(inning >= pl.col("scheduled_innings")).then(_LAST).otherwise(_MIDDLE)
    steps = situations.with_columns(
        phase=pl.when(inning == 1).then(_FIRST).otherwise(later),
        margin=_MARGIN_OF[_column(situations["lead"].to_numpy())],
        next=pl.when(outs >= 3).then(OVER).otherwise(8 * outs + pl.col("bases_after")),
    )
    keys = ["year", *_SHAPE]
    return steps.select(pl.col(keys).cast(pl.Int16)).group_by(keys).len("plays").sort(keys)


class Chain:
    """One year's chain, from the seasons that `transitions` has. The nearest count most."""

    def __init__(self, transitions: pl.DataFrame, year: int) -> None:
        distance = np.abs(transitions["year"].to_numpy() - year)
        distance -= distance.min()
        shape = tuple(_SHAPE.values())
        cells = np.ravel_multi_index(tuple(transitions[name].to_numpy() for name in _SHAPE), shape)

        def counts(half_life: int) -> Floats:
            weights = (0.5 ** (np.arange(distance.max() + 1) / half_life))[distance]
            totals = np.bincount(cells, weights * transitions["plays"].to_numpy(), np.prod(shape))
            return totals.astype(float, copy=False).reshape(shape)

        by_situation = counts(_SITUATION_HALF_LIFE)
        usual = _shares(by_situation.sum((0, 1, 2)) + _UNSEEN)
        tilt = _shares(by_situation + _PRIOR * usual) / np.where(usual > 0, usual, 1)
        era = _shares(counts(_ERA_HALF_LIFE).sum((0, 1, 2)) + _PRIOR * usual)
        self._steps = _shares(era * tilt)
        """By phase, side, margin, state, next state and runs scored."""
        self._endings = _endings(self._steps)
        self._solved: dict[Rules, Floats] = {}

    def rate(self, situations: pl.DataFrame) -> pl.DataFrame:
        """Adds `p_before`, the home club's chance before each play, and `leverage`."""
        chance, swing = np.empty((2, situations.height))
        numbered = situations.select(*Rules._fields, "half", "state", "lead").with_row_index()
        for terms, rows in numbered.partition_by(Rules._fields, as_dict=True).items():
            rules = Rules(*terms)
            half = rows["half"].to_numpy()
            half = np.minimum(half, 2 * rules.scheduled_innings + half % 2)
            at = rows["index"].to_numpy()
            chance[at], swing[at] = self._look_up(
                rules, half, rows["state"].to_numpy(), rows["lead"].to_numpy()
            )
        at_home = situations["side"].to_numpy() == 1
        return situations.with_columns(
            p_before=np.where(at_home, chance, 1 - chance).clip(0, 1), leverage=swing / USUAL_SWING
        )

    def runs_to_come(self) -> Floats:
        """By side and state, the chance of each number of runs in the rest of a tied half-inning."""
        innings = (1, 7, 1)  # Of each phase.
        runs: Floats = np.average(self._endings[:, :, _WIDEST, :OVER, _WIDEST:], 0, innings)
        return runs

    def _look_up(
        self, rules: Rules, halves: Integers, states: Integers, leads: Integers
    ) -> tuple[Floats, Floats]:
        """The batting side's chance, and how far the play is expected to move it."""
        if rules not in self._solved:
            self._solved[rules] = self._solve(rules)
        table = self._solved[rules]
        cells, back = np.unique(
            np.ravel_multi_index((halves, states, _column(leads)), table.shape), return_inverse=True
        )
        half, state, lead = np.unravel_index(cells, table.shape)
        phase, side = np.array([_batting(rules, each) for each in range(len(table))])[half].T
        now = table[half, state, lead]
        following = table[half[:, None], :, _column(_LEADS[lead, None] + _RUNS)].swapaxes(1, 2)
        steps = self._steps[phase, side, _MARGIN_OF[lead], state]
        return now[back], (steps * np.abs(following - now[:, None, None])).sum((1, 2))[back]

    def _solve(self, rules: Rules) -> Floats:
        """The batting side's chance, by half-inning, state and lead.

        Every extra inning is alike, so one pair of halves after the scheduled ones stands for them all.
        """
        extra = 2 * rules.scheduled_innings
        start = _ON_SECOND if rules.placed_runner else 0

        def inning(top: int, tied: float) -> list[Floats]:
            """One that can end the game. `tied` is the chance of the side that bats first if it does not."""
            bottom = self._half(rules, top + 1, np.where(_LEADS == 0, 1 - tied, _LEADS > 0))
            return [self._half(rules, top, 1 - bottom[start if top == extra else 0, ::-1]), bottom]

        # The chance at the start of an extra inning is linear in the same chance an inning later.
        outright, or_tied = (inning(extra, tied)[0][start, _WIDEST] for tied in (0, 1))
        tied = outright / (1 - or_tied + outright)
        halves = [*inning(extra - 2, tied), *inning(extra, tied)]
        for half in reversed(range(extra - 2)):
            halves.insert(0, self._half(rules, half, 1 - halves[0][0, ::-1]))
        return np.array(halves)

    def _half(self, rules: Rules, half: int, at_its_end: Floats) -> Floats:
        """A walk-off needs no case of its own: runs after the winning one change nothing."""
        chance: Floats = (self._endings[_batting(rules, half)] @ at_its_end).T
        return chance


def _batting(rules: Rules, half: int) -> tuple[int, int]:
    """The phase and the side."""
    later = _LAST if half // 2 + 1 >= rules.scheduled_innings else _MIDDLE
    return _FIRST if half < 2 else later, (half + rules.home_bats_first) % 2


def _column(leads: Integers) -> Integers:
    columns: Integers = leads.clip(-_WIDEST, _WIDEST) + _WIDEST
    return columns


def _shares(counts: Floats) -> Floats:
    shares: Floats = counts / counts.sum((-2, -1), keepdims=True)
    return shares


def _endings(steps: Floats) -> Floats:
    """By phase, side, lead and state: the chance of each lead when the half-inning is over.

    A lead only grows in a half-inning, so each follows from those above it. The widest stays as it is.
    """
    endings = np.zeros((*steps.shape[:2], len(_LEADS), STATES + 1, len(_LEADS)))
    endings[:, :, :, OVER] = np.eye(len(_LEADS))
    endings[:, :, -1, :, -1] = 1
    visits = np.linalg.inv(np.eye(STATES) - steps[..., :OVER, 0])
    # Each state's next step that scores or ends the inning, after any number that do neither.
    leaving = visits[:, :, :, None] @ np.moveaxis(steps, -1, 3)
    for lead in reversed(range(len(_LEADS) - 1)):
        following = endings[:, :, _column(_LEADS[lead] + _RUNS)]
        endings[:, :, lead, :OVER] = (leaving[:, :, _MARGIN_OF[lead]] @ following).sum(2)
    return endings
