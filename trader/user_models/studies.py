"""A user's model in research. Walk-forward, the look-ahead check, comparisons and replays use its study."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import NoReturn

from msgspec.structs import replace

from strategy.evaluation.prediction import Prediction
from strategy.forecast import Forecast
from trader.api import FinishedGame, Game
from trader.plugins.card import Card
from trader.plugins.study import AnyStudy
from trader.settings import load_settings
from trader.user_models.finding import Loaded, find, load
from trader.user_models.sport_parts import study_class
from wire.errors import BadInput

SHIPPED = "shipped model"
PASSED = "The model may have passed on them all."


def users_study(name: str) -> AnyStudy | None:
    if (declared := find(name, load_settings().trader_plugins)) is None:
        return None
    study: AnyStudy = study_class(declared)(load(declared))
    return study


class UsersStudy:
    """Each sport mixes it into a `Study`. Register that in `sport_parts`."""

    def __init__(self, model: Loaded) -> None:
        self._model = model
        self.model_file = model.declared.name

    def own_files(self) -> Collection[str]:
        return self._model.consulted

    def fit(self, history: object) -> NoReturn:
        raise BadInput(f"{self.model_file} is your own model. It learns as it runs, and has no file to fit.")

    def card(self, models: Path) -> Card:
        read = self._model.read
        return Card(
            self.model_file,
            "the finished games that it is given, afresh in each run",
            self._model.fingerprint,
            coefficients=[f"Fingerprinted: {_names(read.sources | read.data)}."],
            held_out=[f"`trader research walk-forward {self.model_file}` scores it."],
            limits=f"the fingerprint leaves out libraries, the network and feeds ({_names(read.feeds)}).",
        )


def in_order(finished: Iterable[tuple[date, FinishedGame]], asked: Sequence[Game], lag: int) -> list[Game]:
    """Steps for a walk: before each game that is `asked`, those that ended over `lag` days before its day."""
    known = [(ended + timedelta(lag + 1), 0, game) for ended, game in finished]
    steps = sorted([*known, *((game.day, 1, game) for game in asked)], key=lambda step: step[:2])
    return [game for day, _, game in steps if asked and day <= asked[-1].day]


def instead(shipped: Prediction, chances: Mapping[str, float]) -> Prediction:
    """With the user's `chances`, which are by `Link.yes` and in the order of the study's outcomes."""
    return replace(
        shipped,
        pmf=tuple(chances.values()),
        terms={},
        baselines={**shipped.baselines, SHIPPED: shipped.pmf},
        forecasts={
            bet: Forecast(chances=chances, layer=said.layer) for bet, said in shipped.forecasts.items()
        },
    )


def _names(paths: Mapping[str, object]) -> str:
    return ", ".join(sorted(f"`{Path(path).name}`" for path in paths)) or "none"
