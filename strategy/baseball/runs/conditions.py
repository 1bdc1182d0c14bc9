"""Weather and plate umpires, and the update that learns what is usual.

The run levels have already soaked up each park's climate and the last few weeks' heat, so a game is measured
against those. Whatever is not announced yet counts as usual.
"""

from datetime import date
from typing import NamedTuple

from msgspec import Struct, field

from sports.baseball.records import FinishedGame, Matchup, Result
from strategy.baseball.method import TURNS, Method
from strategy.baseball.ratings import Ratings
from strategy.baseball.runs.level import LEAGUE_MEMORY, Level
from strategy.baseball.runs.mean import Mean

WRIGLEY_FIELD = 17

_PARK_MEMORY = Method().park_memory
_ZONE_MEMORY, _UMPIRE_MEMORY = 1000, 200
"""In games. An umpire's zone starts at the league's, which counts for as many games as he can."""
_WALK, _STRIKEOUT = 0.3, -0.2
"""Runs, against an average plate appearance."""
_COLDEST, _HOTTEST, _GALE = 25, 115, 30
"""No game is played beyond these, so such a reading is a slip and counts as unknown."""


class Venue(Struct, array_like=True):
    temperature: Mean = field(default_factory=lambda: Mean(72, 1))
    wind: Mean = field(default_factory=lambda: Mean(0, 5))
    zone: Mean = field(default_factory=lambda: Mean(0, 30))


class Setting(NamedTuple):
    """How a game's conditions depart from those that the level stands for."""

    warmth: float
    """In tens of degrees Fahrenheit."""
    wind: float
    """In tens of miles an hour, blowing out."""
    wrigley_wind: float
    """The same again at Wrigley Field, which is open to it as no other park is."""
    umpire: float
    """Runs a side, from the walks and strikeouts in his games."""
    postseason: float
    """The share of the league's level that comes from postseason games, which score less."""


class Conditions(Struct, kw_only=True):
    through: date = date.min
    """The latest day on which an applied game ended."""
    level: Level = field(default_factory=Level)
    venues: dict[int, Venue] = {}
    umpires: dict[str, Mean] = {}
    zone: Mean = field(default_factory=Mean)
    heat: Mean = field(default_factory=lambda: Mean(0, LEAGUE_MEMORY))
    """Degrees by which recent games were warmer than their parks usually are."""
    postseason: Mean = field(default_factory=lambda: Mean(0, LEAGUE_MEMORY))

    def setting(self, matchup: Matchup) -> Setting:
        venue, umpire = self.venues.get(matchup.park) or Venue(), self.umpires.get(matchup.umpire)
        temperature, wind = _readings(matchup)
        warmth = 0.0 if temperature is None else temperature - venue.temperature.value - self.heat.value
        breeze = 0.0 if wind is None else wind - venue.wind.value
        return Setting(
            warmth=warmth / 10,
            wind=breeze / 10,
            wrigley_wind=breeze / 10 * (matchup.park == WRIGLEY_FIELD),
            umpire=umpire.value if umpire else 0.0,
            postseason=self.postseason.value,
        )


def update(state: Conditions, game: FinishedGame, ratings: Ratings) -> None:
    """Apply one game, in place, before the ratings do. Any part of it but the score may be missing."""
    state.through = max(state.through, game.ended)
    matchup = game.matchup
    venue = state.venues.get(matchup.park) or state.venues.setdefault(matchup.park, Venue())
    state.level.add(game, ratings)
    state.postseason.add(matchup.postseason, LEAGUE_MEMORY)

    temperature, wind = _readings(matchup)
    if temperature is not None:
        state.heat.add(temperature - venue.temperature.value, LEAGUE_MEMORY)
        venue.temperature.add(temperature, _PARK_MEMORY)
    if wind is not None:
        venue.wind.add(wind, _PARK_MEMORY)

    if results := [turn.result for side in (game.away, game.home) for turn in side.appearances]:
        called = _WALK * results.count(Result.WALK) + _STRIKEOUT * results.count(Result.STRIKEOUT)
        zone = called * TURNS / len(results)
        state.zone.add(zone, _ZONE_MEMORY)
        if matchup.umpire:
            umpire = state.umpires.setdefault(matchup.umpire, Mean(0, _UMPIRE_MEMORY))
            umpire.add(zone - state.zone.value - venue.zone.value, _UMPIRE_MEMORY)
        venue.zone.add(zone - state.zone.value, _PARK_MEMORY)


def _readings(matchup: Matchup) -> tuple[int | None, float | None]:
    temperature, wind = matchup.weather.temperature, matchup.weather.wind_out
    return (
        temperature if temperature is not None and _COLDEST <= temperature <= _HOTTEST else None,
        wind if wind is not None and abs(wind) <= _GALE else None,
    )
