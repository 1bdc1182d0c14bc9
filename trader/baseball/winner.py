"""The `winner` family: which club wins a game."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from markets.contract import Contract, Link
from markets.kalshi.baseball import WINNER, WINNER_SERIES, link_contracts, winner_terms
from markets.skips import Skip
from sports.baseball.records import Fixture
from sports.game import Contest
from strategy.baseball import winner
from strategy.forecast import Forecast
from trader.baseball.explanation import explain
from trader.baseball.matchups import matchup_to_price
from trader.baseball.model_states import RATINGS, States
from trader.plugins.contracts import Schedule
from trader.plugins.study import AnyStudy


class Winner:
    name = "winner"
    series = (WINNER_SERIES,)
    relist = timedelta(0)

    def __init__(self, states: States) -> None:
        self._states = states
        self._model, checksum = states.thaw("winner", winner.WinnerModel)
        self.model = states.name_model(checksum, [__name__, matchup_to_price.__module__], RATINGS)

    def link(self, contracts: Sequence[Contract], schedule: Schedule) -> Mapping[str, Link | Skip]:
        return link_contracts(contracts, schedule.games, winner_terms)

    def forecast(self, game: Contest) -> Mapping[str, Forecast | Skip]:
        if not isinstance(game, Fixture):
            return {}
        matchup = matchup_to_price(game, self._states)
        if isinstance(matchup, Skip):
            return {WINNER: matchup}
        home = winner.p_home(self._model, self._states[RATINGS], matchup)
        chances = {game.home: home, game.away: 1 - home}
        why = explain(self._model, self._states[RATINGS], matchup, game.names)
        return {WINNER: Forecast(chances=chances, layer=winner.layer(matchup), explanation=why)}

    @classmethod
    def study(cls) -> AnyStudy:
        from trader.baseball.research.winner import WinnerStudy

        return WinnerStudy(cls.series, winner_terms)
