"""Baseball's records. Retrosheet and the Stats API fill them alike.

Players are MLBAM ids, parks are MLB venue ids, and clubs are MLB's current abbreviations.
"""

import unicodedata
from collections.abc import Mapping
from datetime import date
from enum import IntEnum

from msgspec import Struct

from sports.game import Game


class Result(IntEnum):
    """How a plate appearance ended."""

    OUT = 0
    """Any ball in play that is not a hit: errors, sacrifices and fielder's choices too."""
    STRIKEOUT = 1
    WALK = 2
    INTENTIONAL_WALK = 3
    HIT_BY_PITCH = 4
    SINGLE = 5
    DOUBLE = 6
    TRIPLE = 7
    HOME_RUN = 8
    INTERFERENCE = 9


class Contact(IntEnum):
    NONE = 0
    GROUND = 1
    LINE = 2
    FLY = 3
    POP = 4
    BUNT = 5


class PlateAppearance(Struct, frozen=True, array_like=True, gc=False):
    batter: int
    pitcher: int
    result: Result
    contact: Contact
    inning: int
    pitches: int
    bats_left: bool
    throws_left: bool


class Weather(Struct, frozen=True, gc=False):
    temperature: int | None = None
    """Fahrenheit."""
    wind_out: float | None = None
    """Miles an hour toward the outfield; negative when it blows in."""


class ActiveRoster(Struct, frozen=True, gc=False):
    """A club's active players. One who both bats and pitches is among the batters."""

    batters: tuple[int, ...]
    pitchers: tuple[int, ...]
    names: Mapping[int, str] = {}


class Team(Struct, frozen=True, kw_only=True, gc=False, omit_defaults=True):
    """What is known of one club before the first pitch."""

    club: str
    starter: int | None = None
    lineup: tuple[int, ...] = ()
    """The batting order: nine, or none before it is posted."""
    roster: ActiveRoster | None = None
    """Known only of a game to come. A finished game has none, so no walk-forward can see one."""


class Matchup(Struct, frozen=True, kw_only=True, gc=False):
    """Everything about a game that a model may see."""

    day: date
    number: int = 0
    away: Team
    home: Team
    park: int
    night: bool = True
    innings: int = 9
    """As scheduled."""
    postseason: bool = False
    home_bats_first: bool = False
    weather: Weather = Weather()
    umpire: str = ""
    """The plate umpire's `name_key`. The sources share no id for him."""

    @property
    def pitchers_bat(self) -> bool:
        """By the posted line-ups. One starter who bats is a two-way player, and two are the game's rule."""
        return self.away.starter in self.away.lineup and self.home.starter in self.home.lineup


def name_key(name: str) -> str:
    """Its letters alone, for matching people across sources that differ in accents and stops."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", name))).lower()


class Batting(Struct, frozen=True, gc=False):
    """What one club did at the plate."""

    runs: int
    appearances: tuple[PlateAppearance, ...]


class FinishedGame(Struct, frozen=True, kw_only=True, gc=False):
    id: str
    """In Retrosheet's form, such as `BOS202406260`, whichever source it came from."""
    matchup: Matchup
    ended: date
    """Later than `matchup.day` for a suspended game, whose result is unknown until then."""
    away: Batting
    home: Batting


class Fixture(Game, frozen=True, kw_only=True):
    """A game on MLB's schedule. Its id is the gamePk."""

    matchup: Matchup
    names: Mapping[int, str] = {}
    """Of the probable starters and the posted line-ups."""
    moved_from: date | None = None
    """The day that it was postponed from."""
    runs: tuple[int, int] | None = None
    """The visitors' and the home club's, once it is final."""

    @property
    def starters(self) -> tuple[int | None, ...]:
        return self.matchup.away.starter, self.matchup.home.starter

    def notes(self) -> Mapping[str, str]:
        notes = {}
        for side, team in (("away", self.matchup.away), ("home", self.matchup.home)):
            if team.starter:
                notes[f"{side} starter"] = self._name(team.starter)
            if team.lineup:
                notes[f"{side} line-up"] = ", ".join(map(self._name, team.lineup))
        return notes

    def _name(self, player: int) -> str:
        return self.names.get(player, str(player))
