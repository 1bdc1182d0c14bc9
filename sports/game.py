"""What every sport says about a game on its schedule."""

from collections.abc import Mapping
from datetime import date, datetime
from enum import StrEnum

from msgspec import Struct


class GameStatus(StrEnum):
    SCHEDULED = "scheduled"
    STARTED = "started"
    """Under way, suspended, or waiting to resume."""
    FINAL = "final"
    CALLED_OFF = "called_off"
    UNKNOWN = "unknown"


class Game(Struct, frozen=True, kw_only=True):
    id: str
    """The league's id. It lasts through a postponement, and no two sports share one."""
    sport: str
    day: date
    """The local date that the game counts for."""
    start: datetime
    start_known: bool = True
    status: GameStatus = GameStatus.SCHEDULED
    away: str
    home: str
    """A club's short name, as people read it."""
    number: int = 0
    """1 or 2 in a doubleheader, otherwise 0."""
    whole_season: bool = False
    """Stands for a season, so that its futures share one game's cap."""
    neutral_ground: bool = False
    """A game of clubs that is not at the home club's ground. The models have seen too few to be trusted."""

    @property
    def title(self) -> str:
        if self.whole_season:
            return self.home
        return f"{self.away} at {self.home}" + (f", game {self.number}" if self.number else "")

    def notes(self) -> Mapping[str, str]:
        """What has been announced, in words for the slate, such as `{"home starter": "Gerrit Cole"}`.

        The time at which each value is first seen is stored.
        """
        return {}
