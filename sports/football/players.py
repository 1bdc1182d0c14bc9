"""Players' minutes and expected goals, from a table with a row for each appearance."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Annotated

from msgspec import Struct
from pydantic import AfterValidator, Field

from sports.football.records import Appearance
from sports.football.seasons import Count, Name
from wire.table import Also, read_table

PENALTY_XG = 0.7612
"""What Understat gives a penalty."""

_POSITIONS = {
    "G": "G GK",
    "D": "D DEF DC DL DR",
    "M": "M MID DMC DML DMR MC ML MR",
    "F": "F FWD FW FWL FWR AMC AML AMR",
    "": "SUB",
}
_LINES = {position: line for line, positions in _POSITIONS.items() for position in positions.split()}


def _line(position: str) -> str:
    if position.upper() not in _LINES:
        raise ValueError("give G, D, M or F for a starter, and Sub for a substitute")
    return _LINES[position.upper()]


class _Row(Struct):
    date: date
    team: Name
    player_id: Annotated[Name, AfterValidator(lambda text: text.removesuffix(".0"))]
    """A spreadsheet may have taken it for a number."""
    player: Name
    position: Annotated[str, AfterValidator(_line)]
    minutes: Annotated[int, Field(ge=0, le=130), Also("time")]
    goals: Count
    npxg: Annotated[float, Field(ge=0, le=10)]
    xg: Annotated[float, Field(ge=0, le=10)] | None = None
    penalties: Count | None = None


def read_appearances(path: Path) -> Iterator[Appearance]:
    for row in read_table(path, _Row):
        penalties = row.penalties
        if penalties is None:
            penalties = max(0, round(((row.xg or 0) - row.npxg) / PENALTY_XG))
        if row.minutes or row.position:
            yield Appearance(
                row.date,
                row.team,
                row.player_id,
                row.player,
                row.position,
                row.minutes,
                row.goals,
                row.npxg,
                penalties,
            )
