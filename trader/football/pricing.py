"""How every football family links its contracts and forecasts a match."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta

from markets.contract import Contract, Link
from markets.kalshi.football import Meeting, link_contracts, series
from markets.skips import Skip
from sports.football.competitions import COMPETITIONS
from sports.football.records import Fixture
from sports.game import Contest
from strategy.football.features import Preview
from strategy.football.forecasts import FORECASTERS
from strategy.forecast import Forecast
from trader.plugins.contracts import Schedule
from wire.clock import Clock

SHOWN = timedelta(days=2)
"""How long before kick-off a family that has no contracts is forecast."""


class FootballFamily:
    name: str
    relist = timedelta(minutes=10)

    def __init__(self, model: str, clock: Clock, preview: Callable[[Fixture], Preview | Skip]) -> None:
        self.model, self.series = model, tuple(series(self.name))
        self._clock, self._preview = clock, preview

    def link(self, contracts: Sequence[Contract], schedule: Schedule) -> Mapping[str, Link | Skip]:
        meetings = (
            Meeting(game.id, COMPETITIONS[game.competition], game.day, game.home, game.away)
            for game in schedule.games
            if isinstance(game, Fixture)
        )
        return link_contracts(self.name, contracts, meetings, unfetched=schedule.unreadable)

    def forecast(self, game: Contest) -> Mapping[str, Forecast | Skip]:
        if not isinstance(game, Fixture) or (not self.series and game.start > self._clock.now() + SHOWN):
            return {}
        match = self._preview(game)
        if isinstance(match, Skip):
            return {self.name: match} if self.series else {}
        forecast = FORECASTERS[self.name](match, game.home, game.away)
        return {self.name: forecast} if forecast else {}
