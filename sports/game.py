"""What every sport says about a game, or a season, on its schedule."""

from collections.abc import Mapping
from datetime import date, datetime
from enum import StrEnum

from msgspec import Struct

LISTED = "kalshi-"
"""Starts the id of every `ListedGame`."""


class GameStatus(StrEnum):
    SCHEDULED = "scheduled"
    STARTED = "started"
    """Under way, suspended, or waiting to resume."""
    FINAL = "final"
    CALLED_OFF = "called_off"
    UNKNOWN = "unknown"


class Contest(Struct, frozen=True, kw_only=True):
    """What bets are on. All the bets on one share a cap, and the ledger has its id as their `game`."""

    id: str
    """The league's id. It lasts through a postponement, and no two sports share one."""
    sport: str
    day: date
    """The local date that it counts for."""
    start: datetime
    start_known: bool = True
    status: GameStatus = GameStatus.SCHEDULED

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def starters(self) -> tuple[int | None, ...]:
        """The league's ids of the announced players who move the price most, such as the two pitchers."""
        return ()

    def notes(self) -> Mapping[str, str]:
        """What has been announced, in words for the slate, such as `{"home starter": "Gerrit Cole"}`.

        The time at which each value is first seen is stored.
        """
        return {}


class Game(Contest, frozen=True, kw_only=True):
    away: str
    home: str
    """A club's short name, as people read it."""
    number: int = 0
    """1 or 2 if the same clubs meet twice that day, otherwise 0."""
    neutral_ground: bool = False
    """A game of clubs that is not at the home club's ground. The models have seen too few to be trusted."""

    @property
    def title(self) -> str:
        return f"{self.away} at {self.home}" + (f", game {self.number}" if self.number else "")


class LeagueSeason(Contest, frozen=True, kw_only=True):
    """What futures are on. Its `start` is that of its last regular game, when trading on it ends."""

    name: str
    entrants: Mapping[str, str] = {}
    """Their full names, by the short ones that outcomes use."""

    @property
    def title(self) -> str:
        return self.name


class ListedGame(Contest, frozen=True, kw_only=True):
    """One that no shipped sport knows. The exchange lists it, and a user's forecast gives its start."""

    name: str
    is_future: bool = False
    """It is a shipped sport's season future, which the shipped model is not pricing now."""

    @property
    def title(self) -> str:
        return self.name
