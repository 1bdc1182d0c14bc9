"""Football, as the tick sees it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import structlog
from msgspec.structs import replace

from db.database import Database
from markets.skips import Reason, Skip
from sports.football import espn
from sports.football.competitions import COMPETITIONS, POOLS
from sports.football.names import is_listed, standard
from sports.football.records import INTERNATIONAL, Fixture, Host
from sports.game import Contest, GameStatus
from strategy.football.features import Preview, preview
from strategy.modelfile import folder_of, thaw
from trader.football import archive
from trader.football.archive import BACK
from trader.football.coverage import FootballSchedule
from trader.football.pool_state import NATIONS, PoolState, load_method, stored
from trader.plugins.contracts import Progress, Schedule
from trader.plugins.registry import load_families
from trader.settings import Settings
from wire.clock import eastern_day
from wire.errors import FeedError, Unreachable
from wire.http import Network, Service

AHEAD = timedelta(days=17)
"""How far ahead the schedule is read. Kalshi has listed a Premier League match 16 days ahead."""
ELEVENS_POSTED = timedelta(minutes=80)
MISSING_FROM = timedelta(hours=27)
"""After kick-off: a result that the strengths still lack blocks its sides while the schedule shows it."""

log = structlog.get_logger()


class Football:
    name = "football"
    futures_series: Sequence[str] = ()

    def __init__(self, settings: Settings, network: Network, database: Database) -> None:
        self._settings, self._network, self._database = settings, network, database
        self._clock = network.clock
        self._espn = Service(network, "ESPN", settings.espn_base_url, attempts=2, timeout=8)
        self._method, self._model = load_method(settings.models)
        self._pools: dict[str, PoolState] = {}
        self._fitted: set[str] = set()
        self._previews: dict[Fixture, Preview | Skip] = {}
        self._finished: list[Fixture] = []
        self.families = [
            family(self._model, self._clock, self._preview) for family in load_families(self.name)
        ]

    def schedule(self) -> Schedule:
        """A competition that cannot be fetched is among the unreadable, under its name."""
        today = eastern_day(self._clock.now())
        games: dict[str, Fixture] = {}
        unreadable: dict[str, Skip] = {}
        errors: list[FeedError] = []
        for competition in COMPETITIONS.values():
            try:
                listed = espn.scoreboard(self._espn, competition, today - BACK, today + AHEAD)
            except FeedError as error:
                errors.append(error)
                # With no answer twice, ESPN itself is down. Waiting for the rest would starve the tick.
                if not games and [type(each) for each in errors] == [Unreachable] * 2:
                    raise
                log.warning(
                    "a competition's schedule is missing", competition=competition.name, problem=str(error)
                )
                unreadable[competition.name] = Skip(Reason.NO_SCHEDULE, str(error))
                continue
            games |= {game.id: self._with_elevens(game) for game in listed.fixtures if game.id not in games}
            unreadable |= {game: Skip(Reason.UNREADABLE_GAME, why) for game, why in listed.unreadable.items()}
        if len(errors) == len(COMPETITIONS):
            raise errors[0]
        return FootballSchedule(list(games.values()), unreadable, first=today - BACK, last=today + AHEAD)

    def _with_elevens(self, game: Fixture) -> Fixture:
        if (
            game.status is GameStatus.SCHEDULED
            and timedelta(0) <= game.start - self._clock.now() <= ELEVENS_POSTED
        ):
            try:
                return replace(
                    game, elevens=espn.elevens(self._espn, COMPETITIONS[game.competition], game.id)
                )
            except FeedError as error:
                log.warning("the elevens could not be read", game=game.id, problem=str(error))
        return game

    def advance(self, schedule: Schedule, until: datetime) -> Progress:
        """Results are only archived here. The daily refresh fits them, and so nothing is ever behind."""
        self._finished = [game for game in schedule.games if isinstance(game, Fixture) and game.result]
        if self._clock.now() < until:
            self._archive_results(schedule)
        self._previews = {}
        self._pools = {pool: found for pool in POOLS if (found := stored(pool).get(self._database))}
        self._fitted = set(self._pools)
        if INTERNATIONAL not in self._pools:
            nations = thaw(NATIONS, PoolState, folder_of(NATIONS, self._settings.models)).model
            self._pools[INTERNATIONAL] = replace(nations, model=self._model)
        return Progress(lacking=self._lacking(schedule))

    def _lacking(self, schedule: Schedule) -> str:
        """The shipped nations are old too, but a first download is expected, and so is no failure."""
        today = eastern_day(self._clock.now())
        for game in schedule.games:
            if isinstance(game, Fixture) and game.status is GameStatus.SCHEDULED:
                pool = COMPETITIONS[game.competition].pool
                if pool in self._fitted and (complete := self._pools[pool].complete) < today - BACK:
                    return f"{game.competition} results are known only to {complete}, so it is not traded."
        return ""

    def _archive_results(self, schedule: Schedule) -> None:
        """A result that ESPN corrects or takes back is in the strengths already, so they are fitted again."""
        today = eastern_day(self._clock.now())
        # A competition of which nothing is listed has a failing feed, and has taken nothing back.
        answered = {game.competition for game in schedule.games if isinstance(game, Fixture)}
        for pool in POOLS:
            reported = archive.reported(pool)
            results = {
                game.id: game.result for game in self._finished if game.result and game.result.pool == pool
            }
            old = {
                game: match
                for game, match in reported.items(self._database, today - BACK).items()
                if game not in schedule.unreadable and match.tournament in answered
            }
            records = ((game, match.day, match) for game, match in results.items())
            if old != results and any(reported.revise(self._database, old, records)):
                from trader.football.refit import refit

                refit(self._database, pool, today, self._settings.models)

    def _preview(self, game: Fixture) -> Preview | Skip:
        if game not in self._previews:
            self._previews[game] = self._make_preview(game)
        return self._previews[game]

    def _make_preview(self, game: Fixture) -> Preview | Skip:
        if game.status in (GameStatus.STARTED, GameStatus.FINAL):
            return Skip(Reason.STARTED)
        pool = COMPETITIONS[game.competition].pool
        if pool not in self._pools:
            return Skip(Reason.NO_HISTORY, f"the daily refresh has not downloaded {game.competition} yet")
        features = self._pools[pool].features
        home, away = standard(pool, game.home), standard(pool, game.away)
        for name in (home, away):
            if name not in features.strengths.teams and not is_listed(pool, name):
                return Skip(Reason.UNKNOWN_CLUB, name)
        match = preview(self._method, features, home, away, game.host or Host.NEITHER, game.elevens)
        return match or Skip(Reason.NO_HISTORY, f"{home} or {away}")

    def objection(self, game: Contest) -> Skip | None:
        if not isinstance(game, Fixture):
            return None
        pool, now = COMPETITIONS[game.competition].pool, self._clock.now()
        if (state := self._pools.get(pool)) is None:
            return Skip(Reason.NO_HISTORY, game.competition)
        if state.model != self._model:
            return Skip(Reason.STALE_RATINGS, "the strengths were fitted by another release")
        # What was played since then is out of the schedule's sight.
        if state.complete < eastern_day(now) - BACK:
            return Skip(
                Reason.STALE_RATINGS, f"{game.competition} results are known only to {state.complete}"
            )
        if game.host is None:
            return Skip(Reason.NO_FORECAST, "the ground is not given")
        sides = {standard(pool, game.home), standard(pool, game.away)}
        for played in self._finished:
            if played.result and now - played.start > MISSING_FROM:
                for side in sides & {played.result.home, played.result.away}:
                    team = state.features.strengths.teams.get(side)
                    # Sources may date one match a day apart.
                    if team is None or (played.day - team.last).days > 1:
                        return Skip(Reason.STALE_RATINGS, f"{played.home} v {played.away}")
        return None

    def refresh(self) -> None:
        from trader.football.feeds.sync import Downloads

        Downloads(self._settings, self._network, self._database, log.info).refresh()
