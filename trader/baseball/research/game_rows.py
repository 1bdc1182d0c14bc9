"""Games and plate appearances as rows: what `data export` writes, and `data import games` reads."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Annotated, Literal

from msgspec import Struct
from pydantic import AfterValidator, BeforeValidator, Field

from sports.baseball.clubs import club_named
from sports.baseball.parks import HOME_VENUES
from sports.baseball.records import (
    Batting,
    Contact,
    FinishedGame,
    Matchup,
    PlateAppearance,
    Result,
    Team,
    Weather,
    name_key,
)
from sports.baseball.statsapi_parts import archive_id
from trader.baseball.research.naming import Club, GameNumber
from wire.table import Also

_RESULTS = {result: result.name.lower() for result in Result}
_CONTACTS = {contact: contact.name.lower() for contact in Contact} | {Contact.NONE: ""}
_LINEUP = re.compile(r"-?\d{1,10}( -?\d{1,10}){8}", re.ASCII)
_FINAL = ("final", "completed", "game over")
_UNFINISHED = (
    "scheduled",
    "pre",
    "warmup",
    "in progress",
    "live",
    "delayed",
    "postponed",
    "cancel",
    "suspended",
)
_POSTSEASON_TYPES = ("F", "D", "L", "W")
_EXHIBITION_TYPES = ("S", "E", "A", "I")


def _an_id(text: str) -> str:
    if any(map(str.isalpha, text)):
        raise ValueError("that must be MLB's id for the player or park, such as 608331, and not a name")
    return text


def _nine(text: str) -> str:
    if not _LINEUP.fullmatch(text):
        raise ValueError("a line-up is nine player ids, with spaces between them")
    return text


def _status(text: str) -> str:
    if not text.lower().startswith(_FINAL + _UNFINISHED):
        raise ValueError(
            "write Final, Scheduled, In Progress, Postponed, Suspended or Cancelled, or leave it blank"
        )
    return text.lower()


def _key(text: str) -> str:
    """pandas writes 823244 as 823244.0 once a column has had a blank."""
    return text.removesuffix(".0")


def _one_of(names: dict[Result, str] | dict[Contact, str]) -> BeforeValidator:
    members = {name: member for member, name in names.items() if name}

    def member(text: str) -> int:
        if text.lower() not in members:
            raise ValueError(f"it must be one of: {', '.join(members)}")
        return members[text.lower()]

    return BeforeValidator(member)


_Id = Annotated[int, Field(gt=-(2**32), lt=2**32), BeforeValidator(_an_id)]
_Count = Annotated[int, Field(ge=0, lt=100)]
_Lineup = Annotated[str, AfterValidator(_nine)]
_Side = Annotated[Literal["away", "home"], BeforeValidator(str.lower)]
_Hand = Annotated[Literal["L", "R"], BeforeValidator(str.upper)]
_GameKey = Annotated[str, AfterValidator(_key), Also("game_pk")]
_Ended = date | None


class GameRow(Struct, frozen=True, kw_only=True):
    """None is what a file left unsaid."""

    game_id: _GameKey = ""
    date: Annotated[date, Field(gt=date(1870, 1, 1)), Also("official_date", "game_date")]
    game_number: GameNumber = 0
    away: Annotated[Club, Also("away_team", "away_retro", "away_team_name")]
    home: Annotated[Club, Also("home_team", "home_retro", "home_team_name")]
    away_runs: Annotated[_Count | None, Also("away_score")]
    home_runs: Annotated[_Count | None, Also("home_score")]
    away_starter: Annotated[_Id | None, Also("away_starter_id")] = None
    home_starter: Annotated[_Id | None, Also("home_starter_id")] = None
    park: Annotated[_Id | None, Also("venue_id")] = None
    day_night: Annotated[Literal["day", "night"], BeforeValidator(str.lower)] | None = None
    scheduled_innings: Annotated[int, Field(ge=1, le=9)] | None = None
    postseason: bool | None = None
    home_bats_first: bool | None = None
    temperature: Annotated[int, Field(ge=-20, le=130)] | None = None
    wind_out: Annotated[float, Field(ge=-100, le=100)] | None = None
    umpire: str | None = None
    away_lineup: _Lineup | None = None
    home_lineup: _Lineup | None = None
    ended: _Ended = None
    status: Annotated[str, AfterValidator(_status)] = "final"
    game_type: Annotated[str, AfterValidator(str.upper)] = ""

    def __post_init__(self) -> None:
        if self.away == self.home:
            raise ValueError(f"{self.home} is both clubs.")
        if (self.away_runs is None) != (self.home_runs is None):
            raise ValueError("only one club has a score. Give both, or neither if it was not played.")
        if self.ended and self.ended < self.date:
            raise ValueError("the game ended before its date.")

    @property
    def played(self) -> bool:
        """Schedules often show a game that is yet to come as 0-0."""
        return bool(self.away_runs or self.home_runs) and self.status.startswith(_FINAL)

    @property
    def exhibition(self) -> bool:
        return self.game_type in _EXHIBITION_TYPES

    def game(self, away: tuple[PlateAppearance, ...], home: tuple[PlateAppearance, ...]) -> FinishedGame:
        matchup = Matchup(
            day=self.date,
            number=self.game_number,
            away=_team(self.away, self.away_starter, self.away_lineup),
            home=_team(self.home, self.home_starter, self.home_lineup),
            park=self.park or HOME_VENUES.get(self.home, 0),
            night=self.day_night != "day",
            innings=self.scheduled_innings or 9,
            postseason=self.postseason or self.game_type in _POSTSEASON_TYPES,
            home_bats_first=bool(self.home_bats_first),
            weather=Weather(self.temperature, self.wind_out),
            umpire=name_key(self.umpire or ""),
        )
        made = archive_id(matchup)
        # Retrosheet's id has the club's code of that year, which is not always today's.
        given = re.fullmatch(f"[A-Z0-9]{{3}}{made[-9:]}", self.game_id) and club_named(self.game_id[:3])
        return FinishedGame(
            id=self.game_id if given == self.home else made,
            matchup=matchup,
            ended=self.ended or self.date,
            away=Batting(self.away_runs or 0, away),
            home=Batting(self.home_runs or 0, home),
        )


class StarterRow(Struct, frozen=True):
    game_id: _GameKey
    side: _Side
    starter: Annotated[_Id, Also("starter_id")]


class AppearanceRow(Struct, frozen=True, gc=False):
    game_id: _GameKey
    side: _Side
    turn: Annotated[int, Field(ge=1)]
    inning: _Count
    batter: _Id
    pitcher: _Id
    result: Annotated[Result, _one_of(_RESULTS)]
    pitches: _Count
    bats: _Hand
    throws: _Hand
    contact: Annotated[Contact, _one_of(_CONTACTS)] = Contact.NONE

    def appearance(self) -> PlateAppearance:
        hands = self.bats == "L", self.throws == "L"
        return PlateAppearance(
            self.batter, self.pitcher, self.result, self.contact, self.inning, self.pitches, *hands
        )


def game_row(game: FinishedGame) -> GameRow:
    matchup = game.matchup
    return GameRow(
        game_id=game.id,
        date=matchup.day,
        game_number=matchup.number,
        away=matchup.away.club,
        home=matchup.home.club,
        away_runs=game.away.runs,
        home_runs=game.home.runs,
        away_starter=matchup.away.starter,
        home_starter=matchup.home.starter,
        park=matchup.park,
        day_night="night" if matchup.night else "day",
        scheduled_innings=matchup.innings,
        postseason=matchup.postseason,
        home_bats_first=matchup.home_bats_first,
        temperature=matchup.weather.temperature,
        wind_out=matchup.weather.wind_out,
        umpire=matchup.umpire or None,
        away_lineup=" ".join(map(str, matchup.away.lineup)) or None,
        home_lineup=" ".join(map(str, matchup.home.lineup)) or None,
        ended=game.ended,
    )


def appearance_cells(game: FinishedGame) -> Iterator[tuple[object, ...]]:
    """In the order of `AppearanceRow`."""
    for side, batting in (("away", game.away), ("home", game.home)):
        for number, turn in enumerate(batting.appearances, 1):
            yield (
                *(game.id, side, number, turn.inning, turn.batter, turn.pitcher, _RESULTS[turn.result]),
                *(
                    turn.pitches,
                    "RL"[turn.bats_left],
                    "RL"[turn.throws_left],
                    _CONTACTS[turn.contact] or None,
                ),
            )


def _team(club: str, starter: int | None, lineup: str | None) -> Team:
    return Team(club=club, starter=starter or None, lineup=tuple(map(int, (lineup or "").split())))
