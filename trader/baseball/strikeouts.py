"""The `strikeouts` family: a ladder on each probable starter's strikeouts."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import lru_cache, partial

from markets.contract import Contract, Link
from markets.kalshi.baseball import link_contracts
from markets.kalshi.baseball_strikeouts import (
    STRIKEOUT_SERIES,
    ladder,
    settled_terms,
    strikeout_terms,
)
from markets.skips import Skip
from sports.baseball.records import Fixture, Matchup, Team
from sports.game import Contest
from strategy.baseball.strikeouts.model import StrikeoutModel
from strategy.baseball.strikeouts.start import foresee
from strategy.forecast import Forecast
from trader.baseball.matchups import matchup_to_price
from trader.baseball.model_states import EFFECTS, RATINGS, States
from trader.baseball.strikeout_ladder import price
from trader.plugins.contracts import Schedule
from trader.plugins.study import AnyStudy


class Strikeouts:
    name = "strikeouts"
    series = (STRIKEOUT_SERIES,)
    relist = timedelta(0)

    def __init__(self, states: States) -> None:
        self._states = states
        model, checksum = states.thaw("strikeouts", StrikeoutModel)
        self.model = states.name_model(
            checksum, [__name__, matchup_to_price.__module__, price.__module__], RATINGS, EFFECTS
        )
        # What is known of a start changes a few times a day, and a tick comes every minute.
        self._price = lru_cache(maxsize=256)(partial(price, model))

    def link(self, contracts: Sequence[Contract], schedule: Schedule) -> Mapping[str, Link | Skip]:
        return link_contracts(contracts, schedule.games, strikeout_terms)

    def forecast(self, game: Contest) -> Mapping[str, Forecast | Skip]:
        if not isinstance(game, Fixture):
            return {}
        matchup = matchup_to_price(game, self._states)
        shown = game.matchup if isinstance(matchup, Skip) else matchup
        forecasts: dict[str, Forecast | Skip] = {}
        for team in (shown.away, shown.home):
            if team.starter:
                pitcher = game.names.get(team.starter, str(team.starter))
                forecasts[ladder(pitcher, team.club)] = self._ladder(matchup, team, pitcher)
        return forecasts

    def _ladder(self, matchup: Matchup | Skip, team: Team, pitcher: str) -> Forecast | Skip:
        if isinstance(matchup, Skip):
            return matchup
        return self._price(foresee(self._states[EFFECTS], self._states[RATINGS], matchup, team), pitcher)

    @classmethod
    def study(cls) -> AnyStudy:
        from trader.baseball.research.strikeouts import StrikeoutStudy

        return StrikeoutStudy(cls.series, settled_terms)
