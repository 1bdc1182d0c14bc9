"""The Stats API's schedule, as one fixture for each game."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AliasPath, AwareDatetime, Field, ValidationError, model_validator

from sports.baseball.clubs import BY_TEAM_ID
from sports.baseball.parks import NEUTRAL_VENUES
from sports.baseball.records import Fixture, Matchup, Team
from sports.baseball.statsapi_parts import (
    Day,
    GameType,
    Id,
    Moment,
    Numbered,
    Official,
    Part,
    Person,
    Ref,
    Sky,
    State,
    club,
    plate_umpire,
)
from sports.game import GameStatus
from wire.http import DISPENSABLE, fault

_MOST_IN_A_DAY = 60
"""Thirty clubs can play thirty games, and a few more may be listed as postponed."""
_EXHIBITIONS = ("S", "E", "A", "I")
"""Spring training, exhibitions, the All-Star game, and games within one squad."""
_STATUSES = {
    **dict.fromkeys("SP", GameStatus.SCHEDULED),
    # In progress, under review, suspended, and over but not yet confirmed.
    **dict.fromkeys("IMNTUO", GameStatus.STARTED),
    "F": GameStatus.FINAL,
    **dict.fromkeys("DC", GameStatus.CALLED_OFF),
}


class Listing(NamedTuple):
    fixtures: Sequence[Fixture]
    """In order of start."""
    unreadable: Mapping[str, str]
    """What is wrong, by gamePk."""
    unreadable_days: Sequence[date] = ()
    """The day of each of those."""
    others: Mapping[date, Sequence[frozenset[str]]] = {}
    """By day, the exhibitions and the games that wait on an earlier round, as the clubs they name."""


class _Club(Ref):
    venue: Annotated[Ref | None, DISPENSABLE] = None


class _Side(Part):
    team: _Club
    score: Annotated[int | None, DISPENSABLE] = None
    probable_pitcher: Person | None = None


class _Sides(Part):
    away: _Side
    home: _Side


class _Lineups(Part):
    away_players: tuple[Person, ...] = ()
    home_players: tuple[Person, ...] = ()


class _Row(Numbered):
    """A postponed or suspended game has one under each of its days."""

    game_pk: Id
    game_type: GameType
    game_date: Moment
    official_date: Day
    status: State
    teams: _Sides
    venue: Ref
    day_night: str = "night"
    scheduled_innings: int = Field(9, ge=1, le=9)
    rescheduled_from_date: Day | None = None
    resume_date: Moment | None = None
    resume_game_date: Day | None = None
    resumed_from: AwareDatetime | None = None
    resumed_from_date: Day | None = None
    lineups: Annotated[_Lineups | None, DISPENSABLE] = None
    weather: Annotated[Sky | None, DISPENSABLE] = None
    officials: Annotated[tuple[Official, ...] | None, DISPENSABLE] = None

    @property
    def state(self) -> GameStatus:
        return _STATUSES.get(self.status.coded_game_state, GameStatus.UNKNOWN)

    @property
    def postponed(self) -> bool:
        return self.status.coded_game_state == "D"

    @property
    def suspended(self) -> bool:
        return any((self.resume_date, self.resume_game_date, self.resumed_from, self.resumed_from_date))

    @property
    def neutral_ground(self) -> bool:
        return self.venue.id in NEUTRAL_VENUES or self.teams.home.team.venue not in (None, self.venue)

    @property
    def runs(self) -> tuple[int, int] | None:
        away, home = self.teams.away.score, self.teams.home.score
        return None if away is None or home is None or self.state is not GameStatus.FINAL else (away, home)

    @property
    def undecided(self) -> bool:
        """A postseason game that waits on an earlier round has stand-ins such as "AL Higher Seed"."""
        teams = {self.teams.away.team.id, self.teams.home.team.id}
        return self.game_type != "R" and not teams <= BY_TEAM_ID.keys()


class _Other(Part):
    """As little as can be asked of a game that is not ours to price."""

    away: int = Field(0, validation_alias=AliasPath("teams", "away", "team", "id"))
    home: int = Field(0, validation_alias=AliasPath("teams", "home", "team", "id"))


class _Date(Part):
    date: Day
    games: list[Any]


class ScheduleReply(Part):
    dates: list[_Date]

    @model_validator(mode="after")
    def _is_of_one_league(self) -> Self:
        rows = Counter[date]()
        for day in self.dates:
            rows[day.date] += len(day.games)
            if rows[day.date] > _MOST_IN_A_DAY:
                raise ValueError(f"it lists over {_MOST_IN_A_DAY} games on {day.date}")
        return self


def read_schedule(reply: ScheduleReply, first: date = date.min, last: date = date.max) -> Listing:
    """The regular-season and postseason games that are listed under these days."""
    listed: dict[str, list[tuple[date, Any]]] = defaultdict(list)
    others: dict[date, list[frozenset[str]]] = defaultdict(list)
    for day in reply.dates:
        for place, raw in enumerate(day.games if first <= day.date <= last else ()):
            head = raw if isinstance(raw, dict) else {}
            pk = head.get("gamePk")
            if head.get("gameType") in _EXHIBITIONS:
                others[day.date].append(_named_clubs(raw))
            else:
                key = str(pk) if isinstance(pk, int) and 0 < pk < 2**31 else f"{day.date}/{place}"
                listed[key].append((day.date, raw))
    fixtures, unreadable = [], {}
    for key, raws in listed.items():
        try:
            rows = [(under, _Row.model_validate(raw)) for under, raw in raws]
            if rows[-1][1].undecided:
                others[raws[-1][0]].append(_named_clubs(raws[-1][1]))
            else:
                fixtures.append(_fixture(rows))
        except (ValueError, OverflowError) as error:
            unreadable[key] = fault(error) if isinstance(error, ValidationError) else str(error)
    fixtures.sort(key=lambda game: (game.start, game.number, game.id))
    return Listing(fixtures, unreadable, [listed[key][-1][0] for key in unreadable], dict(others))


def _named_clubs(raw: object) -> frozenset[str]:
    with suppress(ValidationError):
        row = _Other.model_validate(raw)
        return frozenset(BY_TEAM_ID[team].abbreviation for team in (row.away, row.home) if team in BY_TEAM_ID)
    return frozenset()


def _fixture(rows: Sequence[tuple[date, _Row]]) -> Fixture:
    """The latest row speaks for the game. Of two under one day, one that says it is to come is the staler."""
    under, row = max(
        rows, key=lambda each: (each[0], not each[1].postponed, each[1].state is not GameStatus.SCHEDULED)
    )
    # A postponed row's official date is already the new day.
    day = under if row.postponed else row.official_date
    earlier = [was for was, other in rows if other.postponed and was != day]
    lineups = row.lineups or _Lineups()
    matchup = Matchup(
        day=day,
        number=row.number,
        away=_team(row.teams.away, lineups.away_players),
        home=_team(row.teams.home, lineups.home_players),
        park=row.venue.id,
        night=row.day_night != "day",
        innings=row.scheduled_innings,
        postseason=row.game_type != "R",
        weather=(row.weather or Sky()).weather,
        umpire=plate_umpire(row.officials or ()),
    )
    if matchup.away.club == matchup.home.club:
        raise ValueError("one club is on both sides")
    status = row.state
    # Until it resumes, a suspended game can read as Scheduled although innings have been played.
    if status is GameStatus.SCHEDULED and any(other.suspended for _, other in rows):
        status = GameStatus.STARTED
    starters = (row.teams.away.probable_pitcher, row.teams.home.probable_pitcher)
    people = (*filter(None, starters), *lineups.away_players, *lineups.home_players)
    return Fixture(
        id=str(row.game_pk),
        sport="baseball",
        day=day,
        start=(row.resume_date or row.game_date).astimezone(UTC),
        # The second game of a back-to-back pair is given the first one's start, plus five minutes.
        start_known=not row.status.start_time_tbd and (row.double_header, row.game_number) != ("Y", 2),
        status=status,
        away=matchup.away.club,
        home=matchup.home.club,
        number=row.number,
        neutral_ground=row.neutral_ground,
        matchup=matchup,
        runs=row.runs,
        names={person.id: person.full_name for person in people if person.full_name},
        moved_from=min(earlier, default=row.rescheduled_from_date),
    )


def _team(side: _Side, order: Sequence[Person]) -> Team:
    lineup = tuple(player.id for player in order)
    return Team(
        club=club(side.team),
        starter=side.probable_pitcher.id if side.probable_pitcher else None,
        lineup=lineup if len(set(lineup)) == len(lineup) == 9 else (),
    )
