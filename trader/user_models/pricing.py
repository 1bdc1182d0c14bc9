"""What a sport provides so that the tick can trade a user's model of it, and what it is given to do so."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from markets.skips import Skip
from sports.game import Contest
from strategy.accounting.entries import USERS
from strategy.forecast import Forecast
from strategy.modelfile import model_name
from trader.plugins.user_models import Chance, Offer
from trader.user_models.context import Context
from trader.user_models.finding import Loaded, load
from trader.user_models.messages import Declared, Reading, Stamp
from trader.user_models.running import ModelFailed


@dataclass(frozen=True)
class ReadyModel:
    name: str
    fingerprint: str
    series: Sequence[str]
    chances: Callable[[Sequence[Offer]], Mapping[str, Chance | Skip]]

    @property
    def model(self) -> str:
        return f"{USERS}plugin/{self.fingerprint}"


class Pricer(ABC):
    """One serves all of a sport's models, for many ticks. Register it in `sport_parts`."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @abstractmethod
    def ready(self, declared: Declared) -> ReadyModel:
        """Or raise `ModelFailed`."""


class _Files(msgspec.Struct):
    read: Reading
    fingerprint: str


class ShippedSportPricer(Pricer):
    """Its models build on a shipped family, and are skipped wherever the sport objects to a game."""

    series: Sequence[str]

    @property
    @abstractmethod
    def shipped(self) -> str:
        """The name of the shipped model, which the fingerprint of a model that builds on it covers."""

    @abstractmethod
    def forecasts(
        self, model: Loaded, games: Sequence[tuple[Contest, Forecast | None]]
    ) -> Mapping[str, Mapping[str, float] | Skip]:
        """By game id, then by `Link.yes`. Each game comes with the shipped forecast, if there is one."""

    def ready(self, declared: Declared) -> ReadyModel:
        name, context = declared.name, self._context
        if declared.sport not in context.settings.trader_sports:
            raise ModelFailed(f"The model {name} is of {declared.sport}, which TRADER_SPORTS leaves out.")
        files = context.answer(declared.plugin, f"ready/{name}", _Files, partial(self._load, declared))
        model = Loaded(declared, (), files.read, model_name(files.fingerprint, self.shipped))
        return ReadyModel(name, model.fingerprint, self.series, partial(self._chances, model))

    def _load(self, declared: Declared) -> tuple[_Files, dict[str, Stamp]]:
        model = load(declared, self._context.seconds())
        return _Files(model.read, model.fingerprint), model.read.stamps

    def _chances(self, model: Loaded, offers: Sequence[Offer]) -> dict[str, Chance | Skip]:
        games = {
            offer.game.id: (offer.game, offer.forecast)
            for offer in offers
            if offer.game and offer.link and not offer.objection
        }
        forecasts = self.forecasts(model, list(games.values())) if games else {}
        chances: dict[str, Chance | Skip] = {}
        for offer in offers:
            ticker = offer.contract.ticker
            if offer.objection:
                chances[ticker] = Skip(offer.objection)
            elif offer.game and offer.link and offer.game.id in forecasts:
                said = forecasts[offer.game.id]
                chances[ticker] = said if isinstance(said, Skip) else Chance(said[offer.link.yes])
        return chances


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]
