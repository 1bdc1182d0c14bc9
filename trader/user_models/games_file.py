"""The table of games that a model may name in place of writing `games`."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated

from msgspec import Struct
from pydantic import Field

from trader.api import Game
from wire.clock import eastern_day
from wire.table import Also, NearMiss, read_table


class _Row(Struct):
    start: datetime
    away: str
    home: str
    away_score: float | None
    home_score: float | None
    day: Annotated[date | None, Also("date")] = None
    close: Annotated[float, Field(gt=0, lt=1)] | None = None
    neutral: Annotated[bool, NearMiss(".*neutral.*")] = False
    event: Annotated[str, NearMiss("eventticker")] = ""

    def __post_init__(self) -> None:
        if (self.away_score is None) != (self.home_score is None):
            raise ValueError("only one score is given. Give both, or neither.")

    def game(self) -> Game:
        game = Game(
            day=self.day or eastern_day(self.start),
            start=self.start,
            away=self.away.upper(),
            home=self.home.upper(),
            neutral=self.neutral,
            event=self.event.upper(),
        )
        if self.away_score is None or self.home_score is None:
            return game
        return game.finished(away=self.away_score, home=self.home_score, close=self.close)


def read_games(path: Path) -> list[Game]:
    return [row.game() for row in read_table(path, _Row)]
