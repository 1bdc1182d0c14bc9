"""The `winner` family: which club wins a game."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from markets.contract import Contract, Link
from markets.kalshi.baseball import WINNER, WINNER_SERIES, link_contracts, winner_terms
from markets.skips import Reason, Skip
from sports.baseball.records import Fixture
from sports.game import Contest, GameStatus
from strategy.baseball import winner
from strategy.forecast import Forecast
from trader.baseball.model_states import RATINGS, States
from trader.plugins.contracts import Schedule
from trader.plugins.study import AnyStudy


def unpriceable(game: Fixture) -> Skip | None:
    """Why no model of a single game may speak."""
    # The ratings may hold what happened after the first pitch.
    if game.status in (GameStatus.STARTED, GameStatus.FINAL):
        return Skip(Reason.STARTED)
    unnamed = [team.club for team in (game.matchup.away, game.matchup.home) if team.starter is None]
    return Skip(Reason.NO_STARTER, " and ".join(unnamed)) if unnamed else None


class Winner:
    name = "winner"
    series = (WINNER_SERIES,)
    relist = timedelta(0)

    def __init__(self, states: States) -> None:
        self._states = states
        self._model, checksum = states.thaw("winner", winner.WinnerModel)
        self.model = states.name_model(checksum, [__name__], RATINGS)

    def link(self, contracts: Sequence[Contract], schedule: Schedule) -> Mapping[str, Link | Skip]:
        return link_contracts(contracts, schedule.games, winner_terms)

    def forecast(self, game: Contest) -> Mapping[str, Forecast | Skip]:
        if not isinstance(game, Fixture):
            return {}
        if skip := unpriceable(game):
            return {WINNER: skip}
        home = winner.p_home(self._model, self._states[RATINGS], game.matchup)
        chances = {game.home: home, game.away: 1 - home}
        return {WINNER: Forecast(chances=chances, layer=winner.layer(game.matchup))}

    @classmethod
    def study(cls) -> AnyStudy:
        from trader.baseball.research.winner import WinnerStudy

        return WinnerStudy(cls.series, winner_terms)
