"""The `total` and `spread` families: two views of one distribution of the final score."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from markets.contract import Contract, Link
from markets.kalshi.baseball import link_contracts
from markets.skips import Skip
from sports.baseball.records import Fixture
from sports.game import Contest
from strategy.baseball.runs.model import RunsModel, read_sides
from strategy.forecast import Forecast
from trader.baseball.matchups import matchup_to_price
from trader.baseball.model_states import CONDITIONS, RATINGS, States
from trader.baseball.run_ladders import SPREADS, TOTALS, Ladder
from trader.plugins.contracts import Schedule
from trader.plugins.study import AnyStudy


class _Runs:
    name: str
    ladder: Ladder
    relist = timedelta(minutes=5)

    def __init__(self, states: States) -> None:
        self._states = states
        self._model, checksum = states.thaw("runs", RunsModel)
        self.model = states.name_model(
            checksum, [__name__, matchup_to_price.__module__, Ladder.__module__], RATINGS, CONDITIONS
        )
        self.series = (self.ladder.series,)

    def link(self, contracts: Sequence[Contract], schedule: Schedule) -> Mapping[str, Link | Skip]:
        return link_contracts(contracts, schedule.games, self.ladder.read_terms)

    def forecast(self, game: Contest) -> Mapping[str, Forecast | Skip]:
        if not isinstance(game, Fixture):
            return {}
        matchup = matchup_to_price(game, self._states)
        if isinstance(matchup, Skip):
            return {self.ladder.bet: matchup}
        sides = read_sides(self._states[RATINGS], self._states[CONDITIONS], matchup)
        return {self.ladder.bet: self.ladder.forecast(self._model.chances(sides, matchup), matchup)}


class Total(_Runs):
    name, ladder = "total", TOTALS

    @classmethod
    def study(cls) -> AnyStudy:
        from trader.baseball.research.runs import TotalStudy

        return TotalStudy(cls.ladder)


class Spread(_Runs):
    name, ladder = "spread", SPREADS

    @classmethod
    def study(cls) -> AnyStudy:
        from trader.baseball.research.runs import SpreadStudy

        return SpreadStudy(cls.ladder)
