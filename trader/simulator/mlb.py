"""A league that speaks MLB's Stats API, and does what it is told. Mount it at `PREFIX`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

import httpx
import msgspec
from msgspec.structs import replace

from sports.baseball.clubs import BY_ABBREVIATION, BY_TEAM_ID
from sports.baseball.records import ActiveRoster, Batting, FinishedGame, Matchup, Team
from sports.baseball.statsapi_parts import archive_id
from trader.simulator import mlb_wire
from trader.simulator.mlb_wire import Json, instant
from wire.clock import EASTERN, eastern_day

PREFIX = "/api"

_FEED = re.compile(r".*/v1\.1/game/(\d+)/feed/live")
_ROSTER = re.compile(r".*/v1/teams/(\d+)/roster")
_NOT_FOUND = {"messageNumber": 10, "message": "Object not found"}


@dataclass
class LeagueGame:
    """Set a field, or call a method, and the next reply shows it."""

    pk: int
    matchup: Matchup
    start: datetime
    code: str = "S"
    """MLB's `codedGameState`."""
    malformed: bool = False
    feed_status: int = 200
    result: FinishedGame | None = None
    _past_rows: list[tuple[date, Json]] = field(default_factory=list)
    _extra: Json = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._listed_under = self.matchup.day
        self.own_park = self.matchup.park
        """The home club's, which stays so if the game is moved."""
        eastern, matchup = self.start.astimezone(EASTERN), self.matchup
        clubs = matchup.away.club + matchup.home.club + (f"G{matchup.number}" if matchup.number else "")
        self.kalshi_code = f"{eastern:%y%b%d%H%M}".upper() + clubs
        """Like Kalshi's, it does not follow the game when that moves."""

    @property
    def id(self) -> str:
        return str(self.pk)

    def name_starter(self, club: str, pitcher: int | None) -> None:
        """None scratches him."""
        self._change(club, starter=pitcher)

    def post_lineup(self, club: str, batters: Sequence[int]) -> None:
        self._change(club, lineup=tuple(batters))

    def move(self, start: datetime) -> None:
        """To another time of the same day."""
        self.start = start.astimezone(UTC)

    def postpone(self, to: datetime | None = None, number: int = 0) -> None:
        """With a new start it is listed twice, as game `number` of the new day."""
        self.code = "D"
        if to is not None:
            was = {"rescheduledFrom": instant(self.start), "rescheduledFromDate": str(self.matchup.day)}
            self.matchup = replace(self.matchup, day=eastern_day(to))
            self._relist(to, "rescheduleDate", "rescheduleGameDate", was)
            self.matchup = replace(self.matchup, number=number)

    def suspend(self, until: datetime | None = None) -> None:
        """With a time to resume it is listed twice, and reads as Scheduled on the new day."""
        self.code = "U"
        if until is not None:
            was = {"resumedFrom": instant(self.start), "resumedFromDate": str(self.matchup.day)}
            self._relist(until, "resumeDate", "resumeGameDate", was)

    def cancel(self) -> None:
        self.code = "C"

    def begin(self) -> None:
        self.code = "I"

    def finish(self, away: int | Batting, home: int | Batting) -> None:
        """Each side's runs, or all that it did at the plate."""
        away, home = (Batting(side, ()) if isinstance(side, int) else side for side in (away, home))
        self.code = "F"
        self.result = FinishedGame(
            id=archive_id(self.matchup), matchup=self.matchup, ended=self._listed_under, away=away, home=home
        )

    def rows(self, first: date, last: date, names: dict[int, str]) -> list[tuple[date, Json]]:
        rows = [(day, row) for day, row in self._past_rows if first <= day <= last]
        if first <= self._listed_under <= last:
            rows.append((self._listed_under, self._row(names)))
        return rows

    def _row(self, names: dict[int, str]) -> Json:
        row = mlb_wire.schedule_row(self.pk, self.matchup, self.start, self.code, names)
        home = row["teams"]["home"]
        home["team"]["venue"] = {"id": self.own_park}
        if self.result and self.code == "F":
            row["teams"]["away"]["score"], home["score"] = self.result.away.runs, self.result.home.runs
        return row | self._extra | ({"teams": None} if self.malformed else {})

    def _relist(self, start: datetime, time_key: str, day_key: str, was: Json) -> None:
        ahead = {time_key: instant(start.astimezone(UTC)), day_key: str(eastern_day(start))}
        self._past_rows.append((self._listed_under, self._row({}) | ahead))
        self.move(start)
        self._listed_under, self._extra, self.code = eastern_day(start), was, "S"

    def _change(self, club: str, **changes: object) -> None:
        side = {self.matchup.away.club: "away", self.matchup.home.club: "home"}[club]
        self.matchup = replace(self.matchup, **{side: replace(getattr(self.matchup, side), **changes)})


class League:
    """Any other path is a 404, so it also stands in for a Retrosheet that has published nothing new."""

    def __init__(self) -> None:
        self.games: dict[int, LeagueGame] = {}
        self.names: dict[int, str] = {}
        """Of players. Others are called by their ids."""
        self.rosters: dict[str, ActiveRoster | None] = {}
        """By club. None is not served, and a club that is left out has players that no model has heard of."""
        self.requests: list[httpx.URL] = []

    def add(self, away: str, home: str, start: datetime, number: int = 0) -> LeagueGame:
        """A game between two starters that no model has heard of."""
        away_team, home_team = (
            Team(club=club, starter=9_000_000 + BY_ABBREVIATION[club].team_id) for club in (away, home)
        )
        park = 9_000_000 + BY_ABBREVIATION[home].team_id
        matchup = Matchup(day=eastern_day(start), number=number, away=away_team, home=home_team, park=park)
        return self.add_matchup(matchup, start)

    def add_matchup(self, matchup: Matchup, start: datetime, pk: int | None = None) -> LeagueGame:
        game = LeagueGame(pk or 900_001 + len(self.games), matchup, start.astimezone(UTC))
        self.games[game.pk] = game
        return game

    def __call__(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        self.requests.append(url)
        if url.path.endswith("/v1/schedule"):
            first, last = (date.fromisoformat(url.params[end]) for end in ("startDate", "endDate"))
            return _reply(200, self._schedule(first, last))
        if match := _ROSTER.fullmatch(url.path):
            return self._roster(int(match[1]))
        match = _FEED.fullmatch(url.path)
        game = self.games.get(int(match[1])) if match else None
        if game is None or game.result is None:
            return _reply(404, _NOT_FOUND)
        return _reply(game.feed_status, mlb_wire.feed(game.pk, game.result, game.start, game.code))

    def roster_of(self, club: str) -> ActiveRoster | None:
        first = 9_500_000 + 100 * BY_ABBREVIATION[club].team_id
        newcomers = ActiveRoster(tuple(range(first, first + 13)), tuple(range(first + 13, first + 26)))
        return self.rosters.get(club, newcomers)

    def _roster(self, team_id: int) -> httpx.Response:
        active = self.roster_of(BY_TEAM_ID[team_id].abbreviation) if team_id in BY_TEAM_ID else None
        if active is None:
            return _reply(404, _NOT_FOUND)
        return _reply(200, mlb_wire.roster(team_id, active, self.names))

    def _schedule(self, first: date, last: date) -> Json:
        days = defaultdict(list)
        for game in list(self.games.values()):
            for day, row in game.rows(first, last, self.names):
                days[day].append(row)
        return {"dates": [mlb_wire.schedule_date(day, days[day]) for day in sorted(days)]}


def _reply(status: int, body: Json) -> httpx.Response:
    return httpx.Response(
        status, content=msgspec.json.encode(body), headers={"Content-Type": "application/json"}
    )
