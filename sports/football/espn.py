"""ESPN's site API: fixtures, kick-off times, results and posted elevens."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from sports.football.competitions import Competition
from sports.football.names import standard
from sports.football.records import INTERNATIONAL, Fixture, Host, Match, Pair
from sports.game import GameStatus
from wire.clock import eastern_day
from wire.http import Service, fault
from wire.limits import LONGEST_TEXT, Text

REGULATION_SECONDS = 5400
"""The clock stops here through stoppage time."""

_LIMIT = 500
"""Asked for 600 or more, ESPN cuts its list short and does not say so."""

_HOME_COUNTRIES = {"E0": ("England", "Wales", "United Kingdom"), "SP1": ("Spain", "Andorra")}
"""Where a league's clubs have their grounds."""
_Goals = Annotated[int, Field(ge=0, le=99)]

_AFTER_EXTRA_TIME = ("STATUS_FINAL_AET", "STATUS_FINAL_PEN")
_STATUSES = {
    "STATUS_SCHEDULED": GameStatus.SCHEDULED,
    **dict.fromkeys(("STATUS_FULL_TIME", *_AFTER_EXTRA_TIME), GameStatus.FINAL),
    **dict.fromkeys(("STATUS_POSTPONED", "STATUS_CANCELED", "STATUS_ABANDONED"), GameStatus.CALLED_OFF),
}


class _Wire(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, coerce_numbers_to_str=True, str_max_length=LONGEST_TEXT
    )


class _Id(_Wire):
    id: str


class _Named(_Wire):
    display_name: Text = Field(min_length=1)


class _Team(_Id, _Named):
    pass


class _Competitor(_Wire):
    home_away: Literal["home", "away"]
    team: _Team
    score: _Goals | None = None
    shootout_score: _Goals | None = None


class _State(_Wire):
    name: str
    state: str


class _Status(_Wire):
    type: _State


class _Clock(_Wire):
    value: float


class _Incident(_Wire):
    clock: _Clock
    team: _Id | None = None
    scoring_play: bool
    shootout: bool = False


class _Address(_Wire):
    country: str = ""


class _Venue(_Wire):
    address: _Address = _Address()


class _Contest(_Wire):
    time_valid: bool
    neutral_site: bool | None = None
    status: _Status
    venue: _Venue = _Venue()
    competitors: tuple[_Competitor, _Competitor]
    details: list[_Incident] = []


class _Dated(_Wire):
    date: AwareDatetime


class _Event(_Dated):
    id: str = Field(pattern=r"^[A-Za-z0-9]{1,20}$")
    competitions: tuple[_Contest]


class _Scoreboard(_Wire):
    events: list[dict[str, Any]] = Field(max_length=_LIMIT)


class _Player(_Wire):
    starter: bool
    athlete: _Named


class _Roster(_Wire):
    home_away: Literal["home", "away"]
    roster: list[_Player] = []


class _Summary(_Wire):
    rosters: list[_Roster] = []


class Scoreboard(NamedTuple):
    fixtures: list[Fixture]
    unreadable: Mapping[str, str]
    """What is wrong, by game id."""


def scoreboard(service: Service, competition: Competition, first: date, last: date) -> Scoreboard:
    """ESPN refuses a range of dates, and can answer a single day with nothing, so whole months are read."""
    path = f"/sports/soccer/{competition.espn}/scoreboard"
    months = sorted({f"{first + timedelta(days=n):%Y%m}" for n in range((last - first).days + 1)})
    events = {
        f"espn-{str(event.get('id'))[:20]}": event
        for month in months
        for event in service.read(_Scoreboard, path, {"dates": month, "limit": _LIMIT}).events
    }
    fixtures, unreadable = [], {}
    for game, event in events.items():
        try:
            if first <= eastern_day(_Dated.model_validate(event).date) <= last:
                fixtures.append(_fixture(game, _Event.model_validate(event), competition))
        except ValueError as error:
            unreadable[game] = fault(error) if isinstance(error, ValidationError) else str(error)
    return Scoreboard(fixtures, unreadable)


def elevens(
    service: Service, competition: Competition, game: str
) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
    """The home and the away starters, once there are eleven a side."""
    path = f"/sports/soccer/{competition.espn}/summary"
    starters = {
        side.home_away: tuple(player.athlete.display_name for player in side.roster if player.starter)
        for side in service.read(_Summary, path, {"event": game.removeprefix("espn-")}).rosters
    }
    home, away = starters.get("home", ()), starters.get("away", ())
    return (home, away) if len(home) == len(away) == 11 else None


def _fixture(game: str, event: _Event, competition: Competition) -> Fixture:
    (contest,) = event.competitions
    away, home = sorted(contest.competitors, key=lambda side: side.home_away)
    if home.home_away == away.home_away or home.team.display_name == away.team.display_name:
        raise ValueError("it does not have a home and an away side")
    state = contest.status.type
    # The name is reported to be STATUS_FULL_TIME in the break before extra time, too.
    status = GameStatus.STARTED if state.state == "in" else _STATUSES.get(state.name, GameStatus.UNKNOWN)
    day, pool = eastern_day(event.date), competition.pool
    names = standard(pool, home.team.display_name), standard(pool, away.team.display_name)
    country = contest.venue.address.country
    if pool == INTERNATIONAL:
        host = _host(country, *names)
    else:
        abroad = country and country not in _HOME_COUNTRIES[pool]
        host = Host.NEITHER if abroad or contest.neutral_site else Host.HOME
    result = None
    if status is GameStatus.FINAL:
        goals, extra_time = _score(contest, home, away)
        result = Match(
            pool=pool,
            day=day,
            home=names[0],
            away=names[1],
            goals=goals,
            host=host or Host.NEITHER,
            tournament=competition.name,
            extra_time=extra_time,
            shootout=Pair.given(home.shootout_score, away.shootout_score),
        )
    return Fixture(
        id=game,
        sport="football",
        day=day,
        start=event.date,
        start_known=contest.time_valid,
        status=status,
        home=home.team.display_name,
        away=away.team.display_name,
        competition=competition.name,
        host=host,
        neutral_ground=pool != INTERNATIONAL and host is Host.NEITHER,
        result=result,
    )


def _host(country: str, home: str, away: str) -> Host | None:
    """From the ground's country, because `neutralSite` is missing or wrong at tournaments."""
    hosts = {home: Host.HOME, away: Host.AWAY}
    return hosts.get(standard(INTERNATIONAL, country), Host.NEITHER) if country else None


def _score(contest: _Contest, home: _Competitor, away: _Competitor) -> tuple[Pair, Pair | None]:
    """After 90 minutes, and in extra time. The published score is their sum."""
    final = Pair.given(home.score, away.score)
    if final is None:
        raise ValueError("it is over but has no score")
    if contest.status.type.name not in _AFTER_EXTRA_TIME:
        return final, None
    goals = [goal for goal in contest.details if goal.scoring_play and not goal.shootout]
    if len(goals) != sum(final):
        raise ValueError("it went to extra time, and its goals are not all listed")
    late = [goal.team.id for goal in goals if goal.team and goal.clock.value > REGULATION_SECONDS]
    extra = Pair(late.count(home.team.id), late.count(away.team.id))
    return Pair(final.home - extra.home, final.away - extra.away), extra
