"""A model of baseball in the tick."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial

from markets.kalshi.baseball import WINNER_SERIES
from sports.baseball.records import Fixture
from sports.game import Contest
from strategy.baseball.features import Features
from strategy.baseball.winner import WinnerModel
from strategy.baseball.winner_terms import terms
from strategy.forecast import Forecast
from strategy.modelfile import folder_of
from trader.baseball.model_states import RATINGS, States
from trader.baseball.winner import Winner
from trader.user_models.finding import Loaded
from trader.user_models.messages import Stamp
from trader.user_models.pricing import ShippedSportPricer, digest


class BaseballPricer(ShippedSportPricer):
    series = (WINNER_SERIES,)

    @cached_property
    def shipped(self) -> str:
        return Winner(self._states()).model

    def forecasts(
        self, model: Loaded, games: Sequence[tuple[Contest, Forecast | None]]
    ) -> dict[str, Mapping[str, float]]:
        shipped = [
            (game, forecast.chances[game.home])
            for game, forecast in games
            if isinstance(game, Fixture) and forecast
        ]
        if not shipped:
            return {}
        inputs = digest([model.fingerprint, [(game.matchup, chance) for game, chance in shipped]])
        run = partial(self._home_chances, model, shipped)
        plugin, question = model.declared.plugin, f"winners/{model.declared.name}"
        home = self._context.answer(plugin, question, dict[str, float], run, inputs)
        return {
            game.id: {game.home: home[game.id], game.away: 1 - home[game.id]}
            for game, _ in shipped
            if game.id in home
        }

    def _home_chances(
        self, model: Loaded, shipped: Sequence[tuple[Fixture, float]]
    ) -> tuple[dict[str, float], dict[str, Stamp]]:
        """By game id."""
        # It brings in research, which a tick that reuses an answer does without.
        from trader.user_models.baseball.games import archived, to_game

        context, states = self._context, self._states()
        states.rosters.load(context.network.clock.now())
        winner, ratings = states.thaw("winner", WinnerModel).model, states[RATINGS]
        asked = []
        for game, chance in shipped:
            attacks = Features(ratings, game.day.year).attacks(states.rosters.added_to(game.matchup))
            asked.append(to_game(game.matchup, chance, terms(winner, *attacks)))
        past = archived(context.database, folder_of("winner", context.settings.models), self.shipped)
        forecasts = model.forecasts([*past, *asked], context.seconds())
        said = zip(shipped, forecasts, strict=True)
        return {game.id: chances[game.home] for (game, _), chances in said if chances}, model.read.stamps

    def _states(self) -> States:
        return States(self._context.database, self._context.settings.models)
