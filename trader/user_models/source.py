"""The users' Python models, as the tick sees them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from db.database import Database
from markets.skips import Skip
from trader.plugins.user_models import Chance, Offer, UserModel
from trader.settings import Settings
from trader.user_models.context import Context
from trader.user_models.finding import plugins
from trader.user_models.messages import Declared, Plugin, Stamp
from trader.user_models.pricing import Pricer, digest
from trader.user_models.running import ModelFailed, Runner, title
from trader.user_models.sport_parts import pricer_class
from wire.errors import BadInput, Problem
from wire.http import Network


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
        self._context = partial(Context, settings, network, database)
        self._pricers: dict[tuple[type[Pricer], bool], Pricer] = {}

    def models(self, remember: bool) -> Sequence[UserModel]:
        context = self._context(remember)
        models: list[UserModel] = []
        for plugin in plugins(context.settings.trader_plugins):
            try:
                if isinstance(plugin, Problem):
                    raise plugin
                run = partial(_declared, plugin, context.seconds())
                found = context.answer(plugin, f"in/{digest(plugin)}", list[Declared], run)
                models += [self._load(declared, context) for declared in found]
            except (BadInput, ModelFailed) as problem:
                models.append(_Broken(self.name, problem))
        return models

    def _load(self, declared: Declared, context: Context) -> UserModel:
        try:
            kind = pricer_class(declared)
            return self._pricers.setdefault((kind, context.remember), kind(context)).ready(declared)
        except ModelFailed as problem:
            return _Broken(declared.name, problem)


def _declared(plugin: Plugin, seconds: float) -> tuple[list[Declared], dict[str, Stamp]]:
    runner = Runner(plugin, seconds)
    if models := runner.models():
        return models, runner.read.stamps
    raise ModelFailed(
        f"The plug-in {title(plugin)} has no model. Subclass `trader.api.Model`, and set its `name`."
    )
