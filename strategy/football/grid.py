"""Dixon and Coles's score grid, from which every goals market is read."""

import math
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

SIZE = 16
"""Goals for one side, from 0. What lies beyond is shared out in proportion."""


class Rates(NamedTuple):
    home: float
    away: float
    """Expected goals."""
    rho: float
    """Below zero, 0-0 and 1-1 are likelier than independence makes them, and 1-0 and 0-1 less so."""

    def scaled(self, home: float, away: float) -> "Rates":
        return Rates(self.home * home, self.away * away, self.rho)


def poisson(mean: float, size: int) -> list[float]:
    return list(accumulate(range(1, size), lambda last, count: last * mean / count, initial=math.exp(-mean)))


class Grid:
    def __init__(self, rates: Rates) -> None:
        home, away, rho = rates
        # Outside these bounds, which only a mismatch reaches, a low score would have a chance below zero.
        rho = min(max(rho, -1 / max(home, away)), 1 / (home * away), 1)
        aways = poisson(away, SIZE)
        cells = [[chance * other for other in aways] for chance in poisson(home, SIZE)]
        moved = rho * cells[1][1]
        for scored, conceded, sign in ((0, 0, -1), (0, 1, 1), (1, 0, 1), (1, 1, -1)):
            cells[scored][conceded] = max(0.0, cells[scored][conceded] + sign * moved)
        self._cells = cells
        self._mass = sum(map(sum, cells))

    def chance(self, home: int, away: int) -> float:
        return self._cells[home][away] / self._mass

    def outcomes(self) -> list[float]:
        """Home, draw, away."""
        return self._sorted(outcome, 3)

    def totals(self) -> list[float]:
        """Of each number of goals in the match, from 0."""
        return self._sorted(int.__add__, 2 * SIZE - 1)

    def margins(self) -> list[float]:
        """Of each margin for the home side, from `1 - SIZE`."""
        return self._sorted(margin, 2 * SIZE - 1)

    def both_score(self) -> float:
        return sum(sum(row[1:]) for row in self._cells[1:]) / self._mass

    def _sorted(self, place: Callable[[int, int], int], size: int) -> list[float]:
        chances = [0.0] * size
        for home, row in enumerate(self._cells):
            for away, cell in enumerate(row):
                chances[place(home, away)] += cell
        return [chance / self._mass for chance in chances]


def outcome(home: int, away: int) -> int:
    """A score's place in `Grid.outcomes`."""
    return 0 if home > away else 1 if home == away else 2


def margin(home: int, away: int) -> int:
    """A score's place in `Grid.margins`."""
    return home - away + SIZE - 1


def handicap(margins: list[float], line: float) -> float:
    """The fair price of the home side on an Asian handicap: of the stake that is not returned, what wins.

    A quarter line is half a stake on each of its neighbours.
    """
    lines = (line - 0.25, line + 0.25) if line % 0.5 else (line,)
    won = sum(sum(margins[math.floor(SIZE - half) :]) for half in lines)
    lost = sum(sum(margins[: math.ceil(SIZE - 1 - half)]) for half in lines)
    return won / (won + lost)
