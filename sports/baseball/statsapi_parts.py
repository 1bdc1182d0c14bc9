"""The pieces that the Stats API's schedule and its game feeds have in common."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from sports.baseball.clubs import BY_ABBREVIATION, BY_TEAM_ID
from sports.baseball.records import Matchup, Weather, name_key
from wire.limits import LONGEST_TEXT, Text

GameType = Literal["R", "F", "D", "L", "W"]
"""The regular season, then the postseason's rounds."""
Id = Annotated[int, Field(gt=0, lt=2**31)]
Day = Annotated[date, Field(ge=date(1876, 1, 1), le=date(2999, 1, 1))]
Moment = Annotated[
    AwareDatetime, Field(ge=datetime(1876, 1, 1, tzinfo=UTC), le=datetime(2999, 1, 1, tzinfo=UTC))
]

_WIND = re.compile(r"(\d{1,3}) mph, *(.*)")
_OUTWARD = {
    "Out To CF": 1.0,
    "Out To LF": 0.7,
    "Out To RF": 0.7,
    "L To R": 0.0,
    "R To L": 0.0,
    "In From LF": -0.7,
    "In From RF": -0.7,
    "In From CF": -1.0,
}


class Part(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, coerce_numbers_to_str=True, defer_build=True, str_max_length=LONGEST_TEXT
    )


class Ref(Part):
    id: Id


class Person(Ref):
    full_name: Text = ""


class State(Part):
    coded_game_state: str
    """The one to trust: the abstract state is `Final` for a postponed game, and `Live` in the warm-up."""
    start_time_tbd: bool = Field(False, alias="startTimeTBD")


class Numbered(Part):
    double_header: Literal["N", "S", "Y"]
    """`S` is split, with two real start times; `Y` is back to back."""
    game_number: int = Field(ge=1, le=2)

    @property
    def number(self) -> int:
        return 0 if self.double_header == "N" else self.game_number


class Official(Part):
    official: Person
    official_type: str


class Sky(Part):
    """Empty until a few hours before the game."""

    temp: str = ""
    wind: str = ""

    @property
    def weather(self) -> Weather:
        temperature = int(self.temp) if re.fullmatch(r"[1-9]\d{0,2}", self.temp) else None
        wind = _WIND.fullmatch(self.wind)
        if not wind:
            return Weather(temperature)
        speed = int(wind[1])
        outward = _OUTWARD.get(wind[2]) if speed else 0.0
        return Weather(temperature, None if outward is None else round(speed * outward, 1))


def plate_umpire(officials: Iterable[Official]) -> str:
    names = (each.official.full_name for each in officials if each.official_type == "Home Plate")
    return name_key(next(names, ""))


def club(team: Ref) -> str:
    if team.id not in BY_TEAM_ID:
        raise ValueError(f"team {team.id} is not one of the thirty clubs")
    return BY_TEAM_ID[team.id].abbreviation


def archive_id(matchup: Matchup) -> str:
    """The id that Retrosheet gives the game."""
    return f"{BY_ABBREVIATION[matchup.home.club].retrosheet[0]}{matchup.day:%Y%m%d}{matchup.number}"
