"""The users' Python models, as the tick sees them."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, partial

import msgspec

from db.database import Database
from markets.kalshi.baseball import WINNER_SERIES
from markets.skips import Reason, Skip
from sports.baseball.records import Fixture
from strategy.accounting.entries import USERS
from strategy.baseball.features import Features
from strategy.baseball.winner import WinnerModel
from strategy.baseball.winner_terms import terms
from strategy.modelfile import folder_of, model_name
from trader.api import FinishedGame, Game
from trader.baseball.model_states import RATINGS, States
from trader.baseball.winner import Winner
from trader.plugins.user_models import Chance, Offer, UserModel
from trader.settings import Settings
from trader.user_models.finding import Loaded, declared_in, load, plugins
from trader.user_models.messages import Declared, Plugin, Reading, Stamp
from trader.user_models.own_sport import checked_games, ticker
from trader.user_models.recent import Recent
from trader.user_models.running import ModelFailed, Runner
from wire.errors import BadInput, OutOfTime, Problem
from wire.http import Network

SHARE_OF_DEADLINE = 1 / 8
"""For one run of a model."""
AHEAD = timedelta(days=45)
"""Kalshi lists the NFL's first games five weeks ahead."""
AWAITED = timedelta(days=30)
"""For this long, a club is not traded if one of its games has begun and has no result."""


class _Ready(msgspec.Struct):
    read: Reading
    fingerprint: str
    chances: dict[str, tuple[float | None, datetime]]
    """In a sport of its own, by ticker, with the start. None where a club's last result is missing."""


@dataclass(frozen=True)
class _Model:
    name: str
    model: str
    series: Sequence[str]
    answer: Callable[[Sequence[Offer]], Mapping[str, Chance | Skip]]

    def chances(self, offers: Sequence[Offer]) -> Mapping[str, Chance | Skip]:
        return self.answer(offers)


@dataclass(frozen=True)
class _Broken:
    """It fails alone, when the tick asks anything of it."""

    name: str
    problem: Problem

    @property
    def model(self) -> str:
        raise self.problem

    @property
    def series(self) -> Sequence[str]:
        raise self.problem

    def chances(self, offers: Sequence[Offer]) -> Mapping[str, Chance | Skip]:
        raise self.problem


class Plugins:
    name = "plug-ins"

    def __init__(self, settings: Settings, network: Network, database: Database) -> None:
        self._settings, self._network, self._database = settings, network, database
        self._recent = Recent(database, network.clock)

    def models(self) -> Sequence[UserModel]:
        models: list[UserModel] = []
        for plugin in plugins(self._settings.trader_plugins):
            try:
                models += map(self._load, self._declared(plugin))
            except (BadInput, ModelFailed) as problem:
                models.append(_Broken(self.name, problem))
        return models

    def _declared(self, plugin: Plugin | Problem) -> list[Declared]:
        if isinstance(plugin, Problem):
            raise plugin
        runner, question = Runner(plugin, self._seconds()), f"in/{_digest(plugin)}"
        return self._recent.answer(
            plugin, question, list[Declared], lambda: (declared_in(runner), runner.read.stamps)
        )

    def _load(self, declared: Declared) -> UserModel:
        try:
            return self._model(declared)
        except ModelFailed as problem:
            return _Broken(declared.name, problem)

    def _model(self, declared: Declared) -> UserModel:
        name = declared.name
        ready = self._recent.answer(declared.plugin, f"ready/{name}", _Ready, partial(self._ready, declared))
        if declared.series:
            said = {key: _chance(*each) for key, each in ready.chances.items()}
            return _Model(name, f"{USERS}plugin/{ready.fingerprint}", [declared.series], lambda offers: said)
        if "baseball" not in self._settings.trader_sports:
            raise ModelFailed(f"The model {name} is of baseball, which TRADER_SPORTS leaves out.")
        model = Loaded(declared, (), ready.read, model_name(ready.fingerprint, self._shipped))
        return _Model(
            name, f"{USERS}plugin/{model.fingerprint}", [WINNER_SERIES], partial(self._winners, model)
        )

    def _ready(self, declared: Declared) -> tuple[_Ready, dict[str, Stamp]]:
        model = load(declared, self._seconds())
        chances = dict(self._own_sport(model)) if declared.series else {}
        return _Ready(model.read, model.fingerprint, chances), model.read.stamps

    def _own_sport(self, model: Loaded) -> Iterator[tuple[str, tuple[float | None, datetime]]]:
        now, games = self._network.clock.now(), checked_games(model)
        finished = [game for game in games if isinstance(game, FinishedGame)]
        if early := next((game for game in finished if _is_ahead(game, now)), None):
            raise ModelFailed(
                f"The model {model.declared.name} has a result for {early.event}, still to come."
            )
        waiting = [(game, game.start) for game in games if game.start and not isinstance(game, FinishedGame)]
        behind = {
            club for game, at in waiting if now - AWAITED < at <= now for club in (game.away, game.home)
        }
        asked = [(game, start) for game, start in waiting if now < start <= now + AHEAD]
        forecasts = model.forecasts([*finished, *(game for game, _ in asked)], self._seconds())
        for (game, start), chances in zip(asked, forecasts, strict=True):
            for outcome, chance in (chances or {}).items():
                yield ticker(game, outcome), (None if behind & {game.away, game.home} else chance, start)

    def _winners(self, model: Loaded, offers: Sequence[Offer]) -> dict[str, Chance | Skip]:
        shipped = {
            offer.game.id: (offer.game, offer.forecast.chances[offer.game.home])
            for offer in offers
            if isinstance(offer.game, Fixture) and offer.forecast and not offer.objection
        }
        inputs = _digest([model.fingerprint, [(game.matchup, p) for game, p in shipped.values()]])
        run = partial(self._home_chances, model, list(shipped.values()))
        plugin, question = model.declared.plugin, f"winners/{model.declared.name}"
        home = self._recent.answer(plugin, question, dict[str, float], run, inputs) if shipped else {}
        chances: dict[str, Chance | Skip] = {}
        for offer in offers:
            if offer.objection:
                chances[offer.contract.ticker] = Skip(offer.objection)
            elif isinstance(game := offer.game, Fixture) and offer.link and game.id in home:
                yes = home[game.id] if offer.link.yes == game.home else 1 - home[game.id]
                chances[offer.contract.ticker] = Chance(yes)
        return chances

    def _home_chances(
        self, model: Loaded, shipped: Sequence[tuple[Fixture, float]]
    ) -> tuple[dict[str, float], dict[str, Stamp]]:
        """By game id."""
        from trader.user_models import baseball  # It brings in research, which other ticks do without.

        states = self._states()
        states.rosters.load(self._network.clock.now())
        winner, ratings = states.thaw("winner", WinnerModel).model, states[RATINGS]
        asked = []
        for game, chance in shipped:
            attacks = Features(ratings, game.day.year).attacks(states.rosters.added_to(game.matchup))
            asked.append(baseball.to_game(game.matchup, chance, terms(winner, *attacks)))
        past = baseball.archived(self._database, folder_of("winner", self._settings.models), self._shipped)
        forecasts = model.forecasts([*past, *asked], self._seconds())
        said = zip(shipped, forecasts, strict=True)
        return {game.id: chances[game.home] for (game, _), chances in said if chances}, model.read.stamps

    @cached_property
    def _shipped(self) -> str:
        """A baseball model is given the winner model's terms, so its fingerprint covers that model."""
        return Winner(self._states()).model

    def _states(self) -> States:
        return States(self._database, self._settings.models)

    def _seconds(self) -> float:
        """However many models hang, some of the tick's time is left."""
        if (left := self._network.seconds_left()) <= 0:
            raise OutOfTime("Ran out of time before running the plug-ins")
        return min(SHARE_OF_DEADLINE * self._settings.trader_deadline, left / 3)


def _is_ahead(game: Game, now: datetime) -> bool:
    return game.start > now if game.start else game.day > (now + timedelta(hours=14)).date()


def _chance(yes: float | None, start: datetime) -> Chance | Skip:
    return Skip(Reason.STALE_RATINGS) if yes is None else Chance(yes, start)


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]
