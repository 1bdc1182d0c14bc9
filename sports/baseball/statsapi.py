"""The client for MLB's Stats API, whose terms allow individual, non-bulk use only."""

from datetime import date, datetime, timedelta

from sports.baseball.clubs import BY_ABBREVIATION
from sports.baseball.records import ActiveRoster, FinishedGame
from sports.baseball.statsapi_feed import FeedReply, read_feed
from sports.baseball.statsapi_roster import RosterReply, read_roster
from sports.baseball.statsapi_schedule import Listing, ScheduleReply, read_schedule
from wire.errors import FeedError, Malformed, Refused
from wire.http import Model, Network, Pace, Params, Service

NAME = "MLB's Stats API"
_ANNOUNCED = "probablePitcher,lineups,weather,officials,team"
_LONGEST_WAIT = 30
"""Minutes."""


class TurnedAway(FeedError):
    """MLB will not serve this client, whatever it asks for."""

    code = "turned_away"


class StatsApi:
    def __init__(self, network: Network, base_url: str) -> None:
        pace = Pace(per_second=5, burst=10)
        self._clock = network.clock
        self._schedules = Service(network, NAME, base_url, pace)
        # A game or roster that fails is asked for again by a later tick.
        self._feeds = Service(network, NAME, base_url, pace, attempts=2)
        self._refusals = 0
        self._quiet_until: datetime | None = None

    def schedule(self, first: date, last: date, *, announced: bool = True) -> Listing:
        """Both days are included. `announced` adds starters, line-ups, weather, umpires and clubs' parks."""
        params = {"sportId": "1", "startDate": first.isoformat(), "endDate": last.isoformat()}
        if announced:
            params["hydrate"] = _ANNOUNCED
        return read_schedule(self._read(self._schedules, ScheduleReply, "/v1/schedule", params), first, last)

    def game(self, game_pk: str) -> FinishedGame:
        feed = self._read(self._feeds, FeedReply, f"/v1.1/game/{game_pk}/feed/live")
        try:
            return read_feed(feed)
        except (ValueError, OverflowError) as error:
            raise Malformed(f"{NAME} sent an unusable feed for game {game_pk}: {error}") from None

    def roster(self, club: str, season: int) -> ActiveRoster:
        """As it stands now. Unless a season is named, the API can go on taking the last for this one."""
        team_id, params = BY_ABBREVIATION[club].team_id, {"rosterType": "active", "season": str(season)}
        reply = self._read(self._feeds, RosterReply, f"/v1/teams/{team_id}/roster", params)
        try:
            return read_roster(reply, team_id)
        except ValueError as error:
            raise Malformed(f"{NAME} sent an unusable roster for {club}: {error}") from None

    def _read(self, service: Service, model: type[Model], path: str, params: Params | None = None) -> Model:
        if self._quiet_until and self._clock.now() < self._quiet_until:
            raise TurnedAway(
                f"{NAME} has been refusing this client with HTTP 406, "
                f"so it is left alone until {self._quiet_until:%H:%M} UTC"
            )
        try:
            reply = service.read(model, path, params)
        except Refused as error:
            if error.status != 406:
                raise
            self._quiet_until = self._clock.now() + timedelta(
                minutes=min(2**self._refusals - 1, _LONGEST_WAIT)
            )
            self._refusals += 1
            raise TurnedAway(
                f"{NAME} refused this client with HTTP 406, as it does to some cloud hosts; "
                "baseball is not traded until it answers again"
            ) from None
        self._refusals = 0
        return reply
