"""ESPN, football-data and the international results, for synthetic matches. Mount it at `/football`."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import httpx

from markets.contract import Contract
from sports.football.competitions import COMPETITIONS, Competition
from sports.football.seasons import address
from wire.clock import eastern_day

MOUNT = "/football"

_SEASON = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,HC,AC,HY,AY,HR,AR,PSCH,PSCD,PSCA"
_RESULTS = "date,home_team,away_team,home_score,away_score,tournament,neutral"
_SCORERS = "date,home_team,away_team,team,minute"
_WELCOME = re.compile(r"^(python-httpx|python-requests|curl)/|\(\+https://")
"""The User-Agents that ESPN is reported to serve."""


@dataclass
class Kickoff:
    """Change its fields to move it, post its elevens, start it or finish it."""

    id: int
    competition: Competition
    home: str
    away: str
    start: datetime
    country: str = ""
    status: str = "STATUS_SCHEDULED"
    score: tuple[int, int] = (0, 0)
    elevens: tuple[list[str], list[str]] = field(default_factory=lambda: ([], []))

    def finish(self, home: int, away: int) -> None:
        self.status, self.score = "STATUS_FULL_TIME", (home, away)

    def contracts(self) -> dict[str, Contract]:
        """Kalshi's, by `home`, `draw`, `away`, `over` (2.5 goals) and `btts`."""
        home, away = (name.upper().replace(" ", "")[:3] for name in (self.home, self.away))

        def contract(kind: str, end: str, label: str, strike: Decimal | None = None) -> Contract:
            series = self.competition.kalshi + kind
            event = f"{series}-{eastern_day(self.start):%y%b%d}{home}{away}".upper()
            scope = {"TOTAL": ": Total Goals", "BTTS": ": Both Teams to Score"}.get(kind, "")
            return Contract(
                ticker=f"{event}-{end}",
                event=event,
                series=series,
                label=label,
                title=f"{self.home} vs {self.away}{scope}",
                strike=strike,
                strike_type="greater" if strike else "",
            )

        return {
            "home": contract("GAME", home, self.home),
            "draw": contract("GAME", "TIE", "Tie"),
            "away": contract("GAME", away, self.away),
            "over": contract("TOTAL", "3", "Over 2.5 goals scored", Decimal("2.5")),
            "btts": contract("BTTS", "BTTS", "Both teams to score"),
        }

    def event(self) -> dict[str, Any]:
        state = {"STATUS_SCHEDULED": "pre", "STATUS_FIRST_HALF": "in"}.get(self.status, "post")
        sides = zip(("home", "away"), (self.home, self.away), self.score, strict=True)
        contest = {
            "timeValid": True,
            "status": {"type": {"name": self.status, "state": state}},
            "venue": {"address": {"country": self.country}},
            "competitors": [
                {"homeAway": side, "team": {"id": name, "displayName": name}, "score": str(goals)}
                for side, name, goals in sides
            ],
        }
        return {"id": str(self.id), "date": f"{self.start:%Y-%m-%dT%H:%MZ}", "competitions": [contest]}

    def summary(self) -> dict[str, Any]:
        rosters = [
            {
                "homeAway": side,
                "roster": [{"starter": True, "athlete": {"displayName": name}} for name in names],
            }
            for side, names in zip(("home", "away"), self.elevens, strict=True)
        ]
        return {"rosters": rosters}


class Feeds:
    def __init__(self) -> None:
        self.kickoffs: list[Kickoff] = []
        self.files = {"/results.csv": [_RESULTS], "/goalscorers.csv": [_SCORERS]}
        """Lines, by address."""
        self.requests: list[str] = []

    def add(self, competition: str, home: str, away: str, start: datetime, country: str = "") -> Kickoff:
        self.kickoffs.append(
            Kickoff(len(self.kickoffs) + 1, COMPETITIONS[competition], home, away, start, country)
        )
        return self.kickoffs[-1]

    def publish(
        self, pool: str, day: date, home: str, away: str, goals: tuple[int, int], odds: tuple[float, ...]
    ) -> None:
        cells = (pool, f"{day:%d/%m/%Y}", home, away, *goals, 6, 4, 2, 2, 0, 0, *odds)
        self.files.setdefault(address(pool, day.year - (day.month < 7)), [_SEASON]).append(
            ",".join(map(str, cells))
        )

    def publish_international(self, day: date, home: str, away: str, goals: tuple[int, int]) -> None:
        self.files["/results.csv"].append(f"{day},{home},{away},{goals[0]},{goals[1]},Friendly,FALSE")

    def __call__(self, request: httpx.Request) -> httpx.Response:
        path, query = request.url.path.removeprefix(MOUNT), request.url.params
        self.requests.append(path)
        if path in self.files:
            return httpx.Response(200, text="\r\n".join([*self.files[path], ""]))
        own = [each for each in self.kickoffs if f"/{each.competition.espn}/" in path]
        if path.startswith("/sports/") and not _WELCOME.search(request.headers.get("User-Agent", "")):
            return httpx.Response(403, html="<H1>Access Denied</H1>")
        if path.endswith("/scoreboard"):
            return _scoreboard(own, query)
        asked = [each for each in own if str(each.id) == query.get("event")]
        return httpx.Response(200, json=asked[0].summary()) if asked else httpx.Response(404)


def _scoreboard(kickoffs: list[Kickoff], query: httpx.QueryParams) -> httpx.Response:
    """`dates` is a year, a month or a day. A limit of 600 or more gets 25 events, with no error."""
    dates, limit = query["dates"], int(query.get("limit", 100))
    if not dates.isdecimal():
        return httpx.Response(400, json={"code": 400, "message": "Failed to get events endpoint."})
    events = [each.event() for each in kickoffs if f"{eastern_day(each.start):%Y%m%d}".startswith(dates)]
    return httpx.Response(200, json={"events": events[: limit if limit < 600 else 25]})
