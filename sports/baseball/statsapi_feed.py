"""A finished game's feed, as the record that Retrosheet would give for it."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AliasPath, AwareDatetime, Field

from sports.baseball.records import Batting, Contact, FinishedGame, Matchup, PlateAppearance, Result, Team
from sports.baseball.statsapi_parts import (
    Day,
    GameType,
    Id,
    Numbered,
    Official,
    Part,
    Ref,
    Sky,
    State,
    archive_id,
    club,
    plate_umpire,
)
from wire.clock import eastern_day
from wire.http import DISPENSABLE

RESULTS = {
    "field_out": Result.OUT,
    "force_out": Result.OUT,
    "field_error": Result.OUT,
    "fielders_choice": Result.OUT,
    "fielders_choice_out": Result.OUT,
    "double_play": Result.OUT,
    "triple_play": Result.OUT,
    "grounded_into_double_play": Result.OUT,
    "grounded_into_triple_play": Result.OUT,
    "sac_bunt": Result.OUT,
    "sac_bunt_double_play": Result.OUT,
    "sac_fly": Result.OUT,
    "sac_fly_double_play": Result.OUT,
    "batter_interference": Result.OUT,
    "strikeout": Result.STRIKEOUT,
    "strike_out": Result.STRIKEOUT,
    "strikeout_double_play": Result.STRIKEOUT,
    "strikeout_triple_play": Result.STRIKEOUT,
    "walk": Result.WALK,
    "intent_walk": Result.INTENTIONAL_WALK,
    "hit_by_pitch": Result.HIT_BY_PITCH,
    "single": Result.SINGLE,
    "double": Result.DOUBLE,
    "triple": Result.TRIPLE,
    "home_run": Result.HOME_RUN,
    "catcher_interf": Result.INTERFERENCE,
}
"""Any other play, such as a runner caught stealing for the third out, ends no plate appearance."""

CONTACTS = {
    "ground_ball": Contact.GROUND,
    "line_drive": Contact.LINE,
    "fly_ball": Contact.FLY,
    "popup": Contact.POP,
    "bunt_grounder": Contact.BUNT,
    "bunt_popup": Contact.BUNT,
    "bunt_line_drive": Contact.BUNT,
}


class _Event(Part):
    is_pitch: bool = False
    trajectory: str = Field("", validation_alias=AliasPath("hitData", "trajectory"))


class _Play(Part):
    event: str = Field("", validation_alias=AliasPath("result", "eventType"))
    inning: int = Field(validation_alias=AliasPath("about", "inning"), ge=1, le=99)
    half: str = Field(validation_alias=AliasPath("about", "halfInning"), pattern="^(top|bottom)$")
    batter: Id = Field(validation_alias=AliasPath("matchup", "batter", "id"))
    pitcher: Id = Field(validation_alias=AliasPath("matchup", "pitcher", "id"))
    bats: str = Field("", validation_alias=AliasPath("matchup", "batSide", "code"))
    throws: str = Field("", validation_alias=AliasPath("matchup", "pitchHand", "code"))
    play_events: tuple[_Event, ...] = ()


class _Player(Part):
    person: Ref
    batting_order: str = ""
    """`300` started third in the order, and `301` replaced him."""
    started: int = Field(0, validation_alias=AliasPath("stats", "pitching", "gamesStarted"))


class _Game(Numbered):
    type: GameType


class _When(Part):
    date_time: AwareDatetime
    official_date: Day
    resume_date_time: AwareDatetime | None = None
    day_night: str = "night"


class _Before(Part):
    game: _Game
    datetime: _When
    status: State
    away: Ref = Field(validation_alias=AliasPath("teams", "away"))
    home: Ref = Field(validation_alias=AliasPath("teams", "home"))
    venue: Ref
    weather: Annotated[Sky | None, DISPENSABLE] = None


class _Played(Part):
    plays: tuple[_Play, ...] = Field(validation_alias=AliasPath("plays", "allPlays"))
    innings: int = Field(9, validation_alias=AliasPath("linescore", "scheduledInnings"), ge=1, le=9)
    away_runs: int | None = Field(None, validation_alias=AliasPath("linescore", "teams", "away", "runs"))
    home_runs: int | None = Field(None, validation_alias=AliasPath("linescore", "teams", "home", "runs"))
    away: dict[str, _Player] = Field({}, validation_alias=AliasPath("boxscore", "teams", "away", "players"))
    home: dict[str, _Player] = Field({}, validation_alias=AliasPath("boxscore", "teams", "home", "players"))
    officials: tuple[Official, ...] = Field((), validation_alias=AliasPath("boxscore", "officials"))


class FeedReply(Part):
    game_pk: Id
    game_data: _Before
    live_data: _Played


def read_feed(feed: FeedReply) -> FinishedGame:
    """Raises ValueError unless the game is final and has a score."""
    before, played, when = feed.game_data, feed.live_data, feed.game_data.datetime
    if before.status.coded_game_state != "F":
        raise ValueError("the game is not final")
    away, home = (
        _batting(played.away_runs, played.plays, "top"),
        _batting(played.home_runs, played.plays, "bottom"),
    )
    matchup = Matchup(
        day=when.official_date,
        number=before.game.number,
        away=_team(before.away, list(played.away.values()), against=home),
        home=_team(before.home, list(played.home.values()), against=away),
        park=before.venue.id,
        night=when.day_night != "day",
        innings=played.innings,
        postseason=before.game.type != "R",
        weather=(before.weather or Sky()).weather,
        umpire=plate_umpire(played.officials),
    )
    ended = max(matchup.day, eastern_day(when.resume_date_time or when.date_time))
    return FinishedGame(id=archive_id(matchup), matchup=matchup, ended=ended, away=away, home=home)


def _batting(runs: int | None, plays: Sequence[_Play], half: str) -> Batting:
    if runs is None or not 0 <= runs < 100:
        raise ValueError("it has no score")
    return Batting(
        runs, tuple(_appearance(play) for play in plays if play.half == half and play.event in RESULTS)
    )


def _appearance(play: _Play) -> PlateAppearance:
    pitches = [event for event in play.play_events if event.is_pitch]
    return PlateAppearance(
        batter=play.batter,
        pitcher=play.pitcher,
        result=RESULTS[play.event],
        contact=CONTACTS.get(pitches[-1].trajectory if pitches else "", Contact.NONE),
        inning=play.inning,
        pitches=len(pitches),
        bats_left=play.bats == "L",
        throws_left=play.throws == "L",
    )


def _team(team: Ref, players: Sequence[_Player], against: Batting) -> Team:
    """The box score's own `battingOrder` list is the order at the end, so it is not used."""
    order = sorted(
        (each.batting_order, each.person.id) for each in players if each.batting_order.endswith("00")
    )
    starters = [each.person.id for each in players if each.started]
    starters += [first.pitcher for first in against.appearances[:1]]
    return Team(
        club=club(team),
        starter=starters[0] if starters else None,
        lineup=tuple(player for _, player in order) if len(order) == 9 else (),
    )
