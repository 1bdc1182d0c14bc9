"""What happened in a football match, and what is known of one to come."""

from collections.abc import Mapping
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from sports.game import Game

INTERNATIONAL = "INT"
"""The pool of all national teams. Each league is a pool of its own, under football-data's code."""

PINNACLE, AVERAGE, BET365, WILLIAM_HILL = BOOKMAKERS = "Pinnacle", "market average", "Bet365", "William Hill"
"""The sharpest first."""


class Pair(NamedTuple):
    """A count for each side."""

    home: int
    away: int

    @classmethod
    def given(cls, home: int | None, away: int | None) -> "Pair | None":
        return None if home is None or away is None else cls(home, away)


class Host(StrEnum):
    """Who has the home crowd. A tournament's host may be listed second."""

    HOME = "home"
    AWAY = "away"
    NEITHER = "neither"


class Market(StrEnum):
    MATCH = "match"
    """Home, draw, away."""
    GOALS = "goals"
    """Over, under."""
    HANDICAP = "handicap"
    """Home, away. The line is added to the home side's goals."""


class Odds(Struct, frozen=True, array_like=True):
    market: Market
    bookmaker: str
    closing: bool
    prices: tuple[float, ...]
    """Decimal odds, in the market's order."""
    line: float = 0

    @property
    def chances(self) -> tuple[float, ...]:
        """With the margin removed in proportion."""
        booked = sum(1 / price for price in self.prices)
        return tuple(1 / price / booked for price in self.prices)


class Match(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A finished match. Sides carry the names of `sports.football.names`."""

    pool: str
    day: date
    home: str
    away: str
    goals: Pair
    """After 90 minutes and stoppage time, which is what contracts settle on."""
    host: Host = Host.HOME
    tournament: str = ""
    half: Pair | None = None
    extra_time: Pair | None = None
    """Scored in extra time alone."""
    shootout: Pair | None = None
    shots: Pair | None = None
    on_target: Pair | None = None
    corners: Pair | None = None
    cards: Pair | None = None
    """Yellow and red, one each."""
    odds: tuple[Odds, ...] = ()
    source: str = ""
    """The address that it was downloaded from, if it was."""

    @property
    def id(self) -> str:
        return f"{self.pool}/{self.day}/{self.home}/{self.away}"

    def best_odds(self, market: Market) -> Odds | None:
        """Closing odds before earlier ones, and then the sharpest bookmaker's."""
        return min(
            (odds for odds in self.odds if odds.market is market),
            key=lambda odds: (not odds.closing, BOOKMAKERS.index(odds.bookmaker)),
            default=None,
        )


class Fixture(Game, frozen=True, kw_only=True):
    """A match on the schedule, under the schedule's names for its sides."""

    competition: str
    host: Host | None = Host.HOME
    """None for an international whose ground is not given."""
    result: Match | None = None
    elevens: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    """The home and the away starters, once both are posted."""

    @property
    def title(self) -> str:
        return f"{self.home} v {self.away}"

    def notes(self) -> Mapping[str, str]:
        if not self.elevens:
            return {}
        return {"home eleven": ", ".join(self.elevens[0]), "away eleven": ", ".join(self.elevens[1])}


class Appearance(Struct, frozen=True, array_like=True):
    """One player in one match."""

    day: date
    club: str
    player: str
    """The source's id. Names are not unique."""
    name: str
    position: str
    """`G`, `D`, `M` or `F` for a starter, and empty for a substitute."""
    minutes: int
    goals: int
    npxg: float
    penalties: int
    """Taken, whether or not they were scored."""
