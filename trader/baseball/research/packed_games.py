"""The archive's games with their plate appearances left as stored, which takes a tenth of the memory."""

from datetime import date
from functools import cache, lru_cache
from typing import TypeVar, cast

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import force_setattr

from db.archive import Collection
from db.database import Database
from sports.baseball.records import FinishedGame, PlateAppearance
from trader.baseball.archive import GAMES

T = TypeVar("T")

_unpack = lru_cache(maxsize=256)(msgspec.msgpack.Decoder(tuple[PlateAppearance, ...]).decode)
"""A walk reads one game several times over, and is then done with it."""


class _PackedBatting(Struct, frozen=True, gc=False):
    """It reads as a `Batting` does."""

    runs: int
    packed: Raw = msgspec.field(name="appearances")

    @property
    def appearances(self) -> tuple[PlateAppearance, ...]:
        return _unpack(bytes(self.packed))


class _PackedGame(FinishedGame, frozen=True, kw_only=True, gc=False):
    away: _PackedBatting  # type: ignore[assignment]
    home: _PackedBatting  # type: ignore[assignment]

    def __post_init__(self) -> None:
        for team in (self.matchup.away, self.matchup.home):
            force_setattr(team, "lineup", tuple(map(_shared, team.lineup)))
            force_setattr(team, "club", _shared(team.club))
        force_setattr(self.matchup, "umpire", _shared(self.matchup.umpire))


@cache
def _shared(value: T) -> T:
    """One object for each player or name, where decoding makes one for each game."""
    return value


def read_packed(database: Database, last: date, first: date = date.min) -> list[FinishedGame]:
    return cast(list[FinishedGame], Collection(GAMES.name, _PackedGame).read(database, first, last))
