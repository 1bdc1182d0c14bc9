"""Teams' strengths on one day, however they were fitted, and the goals that they imply."""

import math
from datetime import date

from msgspec import Struct

from sports.football.records import Host
from strategy.football.grid import Rates


class Team(Struct, frozen=True, array_like=True):
    attack: float
    leak: float
    """What it adds to the log of its own expected goals, and of its opponent's."""
    last: date = date.min
    """Its latest match that is counted."""


class Strengths(Struct, frozen=True, kw_only=True):
    base: float
    home: float
    rho: float
    teams: dict[str, Team]
    newcomer: Team | None = None
    """The prior for a club that has just come up. A nation without a record has none."""

    def rates(self, home: str, away: str, host: Host = Host.HOME) -> Rates | None:
        first, second = self.teams.get(home, self.newcomer), self.teams.get(away, self.newcomer)
        if first is None or second is None:
            return None
        return Rates(
            _goals(self.base + first.attack + second.leak + self.home * (host is Host.HOME)),
            _goals(self.base + second.attack + first.leak + self.home * (host is Host.AWAY)),
            self.rho,
        )


def _goals(log_rate: float) -> float:
    """A fit with no prior can send a team with a match or two toward infinity, which no grid holds."""
    return math.exp(min(max(log_rate, -6), 2.7))
