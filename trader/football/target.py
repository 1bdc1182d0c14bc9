"""What a football family is scored on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sports.football.records import Market, Match
from strategy.football.features import Preview


class Target(NamedTuple):
    chances: Callable[[Preview], Sequence[float] | None]
    actual: Callable[[Match], int | None]
    """The index, among the chances, of what happened."""
    outcomes: Sequence[str] = ()
    lines: Sequence[float] = ()
    market: Market | None = None
    """The bookmakers' market on the same thing."""
