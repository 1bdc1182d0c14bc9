"""A player's rating, and what a debut and a winter do to it."""

from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from strategy.baseball.method import PRIME, Craft


class Player(Struct, array_like=True, gc=False):
    runs: float
    """To the batting side per plate appearance, above the league's level. A good pitcher's is negative."""
    weight: float
    """Plate appearances that `runs` counts for, the prior included."""
    born: int
    seen: int
    """The last season played."""


class Batter(Player, array_like=True, gc=False):
    left: bool | None = None
    """None until he has faced a pitcher of his own hand, which a switch hitter never does."""
    fielding: float = 0.0
    """Runs to the other side, above the league's level, per ground ball in games that he starts."""


class Pitcher(Player, array_like=True, gc=False):
    """`runs` is as a starter."""

    length: float
    """Batters that he usually faces in a start."""
    outing: float
    """Batters that he has lately faced in a game, starting or not."""
    left: bool = False
    split: float = 0.0
    """Added to the league's platoon effect against batters of his own hand, and taken off for the rest."""
    club: str = ""


Rated = TypeVar("Rated", bound=Player)


def aged(player: Rated, craft: Craft, season: int, year: int) -> Rated:
    """The player of `season` as he is expected to be in `year`. The original is left as it is."""
    for coming in range(season + 1, year + 1):
        change = craft.winter_drift + craft.ageing * (coming - player.born - PRIME)
        player = replace(
            player,
            runs=player.runs * craft.winter_keep + change,
            weight=1 / (1 / player.weight + craft.winter_doubt),
        )
    return player
