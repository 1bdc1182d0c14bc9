"""The `futures` family: a season's races and win totals, priced from one simulation a day."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import accumulate

from msgspec import Struct

from db.state import Document
from markets.contract import Contract, Link
from markets.kalshi import baseball_futures as kalshi
from markets.skips import Skip
from sports.baseball.clubs import CLUBS
from sports.baseball.records import Fixture
from sports.baseball.statsapi import StatsApi
from sports.game import Contest, GameStatus, LeagueSeason
from strategy.baseball.season.model import Odds, Pairings, Season, SeasonModel, from_ratings
from strategy.forecast import Distribution, Forecast
from trader.baseball.model_states import RATINGS, STANDINGS, States
from trader.plugins.contracts import Schedule
from trader.plugins.study import AnyStudy
from wire.clock import eastern_day, is_recent

FRESH_FOR = timedelta(hours=36)
_LEAST_GAMES = 50
"""For each club. A schedule with fewer is not a whole season's."""


class Simulation(Struct, frozen=True):
    at: datetime
    model: str
    last_start: datetime
    """Of the regular season. The postseason's own state is not modelled, so pricing ends there."""
    odds: dict[str, Odds]

    @property
    def season(self) -> LeagueSeason:
        day = eastern_day(self.last_start)
        season_id, name = kalshi.season_id(day.year), f"MLB {day.year} season"
        entrants = {club.abbreviation: club.name for club in CLUBS}
        return LeagueSeason(
            id=season_id, sport="baseball", day=day, start=self.last_start, name=name, entrants=entrants
        )


SIMULATION = Document("baseball/simulation", Simulation)


def coming_season(today: date) -> int:
    return today.year + (today.month > 10)


def regular_season(api: StatsApi, year: int) -> list[Fixture]:
    """The regular season's games, played or not; or none, unless MLB has them all, for thirty clubs."""
    listed = api.schedule(date(year, 3, 1), date(year, 10, 31), announced=False).fixtures
    games = [
        game for game in listed if not game.matchup.postseason and game.status is not GameStatus.CALLED_OFF
    ]
    counts = Counter(club for game in games for club in (game.away, game.home))
    whole = all(counts[club.abbreviation] >= _LEAST_GAMES for club in CLUBS)
    return games if whole and len(counts) == len(CLUBS) else []


def pairings(games: Sequence[Fixture]) -> Pairings:
    return Counter((game.away, game.home) for game in games)


class Futures:
    name = "futures"
    relist = timedelta(hours=6)

    def __init__(self, states: States) -> None:
        self._states, self._database = states, states.database
        self._model, checksum = states.thaw("futures", SeasonModel)
        self.model = states.name_model(checksum, [__name__], RATINGS, STANDINGS)
        self._simulation: Simulation | None = None
        self._forecasts: dict[str, Forecast] = {}

    @property
    def series(self) -> Sequence[str]:
        return kalshi.SERIES if self._simulation else ()

    def seasons(self, now: datetime) -> list[LeagueSeason]:
        """The present one, while there is a fresh simulation to price it."""
        stored = SIMULATION.get(self._database)
        if (
            stored is None
            or stored.model != self.model
            or not is_recent(stored.at, now, FRESH_FOR)
            or now > stored.last_start
        ):
            self._simulation = None
            return []
        if stored != self._simulation:
            self._simulation, self._forecasts = stored, forecasts(stored.odds)
        return [stored.season]

    def refresh(self, api: StatsApi, now: datetime) -> None:
        year = coming_season(eastern_day(now))
        games = regular_season(api, year)
        if games and games[-1].start > now:
            from strategy.baseball.season.simulation import simulate

            odds = simulate(self.as_it_stands(year, pairings(games)))
            SIMULATION.put(self._database, Simulation(now, self.model, games[-1].start, odds))

    def as_it_stands(self, year: int, schedule: Pairings) -> Season:
        return from_ratings(self._model, self._states[RATINGS], self._states[STANDINGS], year, schedule)

    def link(self, contracts: Sequence[Contract], schedule: Schedule) -> Mapping[str, Link | Skip]:
        year = schedule.seasons[0].day.year
        return {contract.ticker: kalshi.link_future(contract, year) for contract in contracts}

    def forecast(self, game: Contest) -> Mapping[str, Forecast | Skip]:
        return self._forecasts if isinstance(game, LeagueSeason) else {}

    @classmethod
    def study(cls) -> AnyStudy:
        from trader.baseball.research.futures import FuturesStudy

        return FuturesStudy()


def forecasts(odds: Mapping[str, Odds]) -> dict[str, Forecast]:
    races: dict[str, dict[str, float]] = defaultdict(dict)
    ladders = {}
    for club in CLUBS:
        name, own = club.abbreviation, odds[club.abbreviation]
        races[kalshi.TITLE][name], races[kalshi.pennant(club)][name] = own.title, own.pennant
        races[kalshi.PLAYOFFS][name], races[kalshi.division(club)][name] = own.playoffs, own.division
        fewer = accumulate(own.wins, initial=0.0)
        ladders[kalshi.win_total(name)] = Forecast(
            chances={kalshi.at_least(name, wins): max(0.0, 1 - share) for wins, share in enumerate(fewer)},
            distributions=(Distribution(kalshi.win_total(name), own.wins, subject=name),),
        )
    return {bet: Forecast(chances=chances, is_race=True) for bet, chances in races.items()} | ladders
