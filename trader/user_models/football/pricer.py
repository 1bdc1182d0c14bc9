"""A model of football in the tick."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import cached_property, partial

from db.archive import Collection
from markets.kalshi.football import series as listed_in
from markets.skips import Reason, Skip
from sports.football.competitions import COMPETITIONS
from sports.football.outcomes import DRAW
from sports.football.records import Fixture, Host
from sports.game import Contest
from strategy.forecast import Forecast
from strategy.modelfile import model_name
from strategy.source import model_fingerprint
from trader.api import FinishedGame, Game
from trader.football.families import MatchResult
from trader.football.pool_state import load_method
from trader.football.previews import Previews
from trader.football.refit import read_history
from trader.user_models.finding import Loaded
from trader.user_models.football.games import TIE, Quarter, quarters, to_game, work_out
from trader.user_models.messages import Chances, Stamp
from trader.user_models.pricing import ShippedSportPricer, digest


class _CatchingUp(Exception):
    """Some of the finished matches are still to be worked out. The next tick goes on with them."""


class FootballPricer(ShippedSportPricer):
    """A model is run once for each pool that has contracts, and learns only from that pool."""

    series = tuple(listed_in(MatchResult.name))

    @cached_property
    def shipped(self) -> str:
        return model_name(
            load_method(self._context.settings.models)[1], model_fingerprint(to_game.__module__)
        )

    def forecasts(
        self, model: Loaded, games: Sequence[tuple[Contest, Forecast | None]]
    ) -> dict[str, Mapping[str, float] | Skip]:
        fixtures = [game for game, _ in games if isinstance(game, Fixture)]
        forecasts: dict[str, Mapping[str, float] | Skip] = {}
        pools: dict[str, dict[Fixture, Game]] = defaultdict(dict)
        for fixture, found in self._previews.of(fixtures).items():
            if isinstance(found, Skip):
                forecasts[fixture.id] = found
            else:
                pool, host = COMPETITIONS[fixture.competition].pool, fixture.host or Host.NEITHER
                pools[pool][fixture] = to_game(pool, fixture.competition, fixture.day, host, found)
        for pool, asked in pools.items():
            try:
                forecasts |= self._of_pool(model, pool, asked)
            except _CatchingUp:
                forecasts |= {fixture.id: Skip(Reason.CATCHING_UP) for fixture in asked}
        return forecasts

    def _of_pool(self, model: Loaded, pool: str, asked: Mapping[Fixture, Game]) -> dict[str, Chances]:
        """By game id, under the schedule's names for the sides."""
        steps = list(asked.values())
        answers = self._context.answer(
            model.declared.plugin,
            f"matches/{pool}/{model.declared.name}",
            list[Chances | None],
            partial(self._run, model, pool, steps),
            digest([model.fingerprint, steps]),
        )
        return {
            fixture.id: {fixture.home: said[game.home], DRAW: said[TIE], fixture.away: said[game.away]}
            for (fixture, game), said in zip(asked.items(), answers, strict=True)
            if said
        }

    def _run(
        self, model: Loaded, pool: str, asked: Sequence[Game]
    ) -> tuple[list[Chances | None], dict[str, Stamp]]:
        past = self._finished(pool)
        return model.forecasts([*past, *asked], self._context.seconds()), model.read.stamps

    def _finished(self, pool: str) -> list[FinishedGame]:
        """In order. Each quarter is stored, and is worked out again only if the archive has changed it."""
        database, clock = self._context.database, self._context.network.clock
        until = clock.now() + timedelta(seconds=self._context.seconds())
        method, _ = load_method(self._context.settings.models)
        history = read_history(database, pool, clock.now().date())
        stored = Collection(f"football/games-for-models/{pool}", Quarter)
        held = {quarter.origin: quarter for quarter in stored.read(database)}
        origins = quarters(method, history, self.shipped)
        lacking = {first: origin for first, origin in origins.items() if origin not in held}
        for first, quarter in work_out(method, history, lacking):
            stored.put(database, [(str(first), first, quarter)])
            held[quarter.origin] = quarter
            if first < max(lacking) and clock.now() >= until:
                raise _CatchingUp
        return [game for origin in origins.values() for game in held[origin].games]

    @cached_property
    def _previews(self) -> Previews:
        return Previews(self._context.settings, self._context.network, self._context.database)
