"""What a family provides for research: its walk-forward, its fit and its card."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from db.database import Database
from markets.contract import Contract, Link
from markets.skips import Skip
from strategy.evaluation.prediction import Key, Opinion, Prediction
from strategy.forecast import Layer
from strategy.modelfile import FROZEN
from trader.plugins.card import Card
from trader.plugins.registry import load_family
from wire.errors import BadInput

History = TypeVar("History")

_USERS_STUDY = "trader.user_models.studies:users_study"

OPEN, CLOSE = "open", "close"
"""Among a study's rivals, the names of the bookmakers' opening and closing prices."""


@dataclass(frozen=True)
class Trial:
    """Which games to predict, and on what terms. Both ends are included."""

    first: date
    last: date
    layer: Layer = Layer.CONFIRMED
    lag: int = 0
    """Days of results to withhold: 1 forecasts a game as it looked before the previous day's games."""
    models: Path = FROZEN
    """The folder whose model file gives the method's constants. Coefficients are refitted on the past."""
    trading: bool = False
    """Fill in `Prediction.forecasts`, for a replay."""

    def __post_init__(self) -> None:
        if self.first > self.last:
            raise BadInput(f"--from {self.first} is after --to {self.last}.")


class Timetable(NamedTuple):
    """When things come to be known in a sport, so that a replay uses no hindsight."""

    horizon: timedelta
    """A quote from longer than this before the start is not traded."""
    beyond_horizon: str
    """Why not, in words."""
    confirmed: timedelta
    """How long before the start the confirmed layer's facts are taken to be known."""
    game_length: timedelta
    """A result is taken to be known this long after the start, and a day's this long after it ends."""


class Offer(NamedTuple):
    """The contract that stands for a bookmaker's line in a replay."""

    link: Link
    chance: float
    """Of YES, by the bookmaker."""
    won: bool


class Study(ABC, Generic[History]):
    """`History` is whatever the family learns from. Only the study looks inside it."""

    model_file: str
    """The name that `thaw` knows its frozen model by."""
    outcomes: Sequence[str] = ()
    """Such as `("home", "away")` or `("home", "draw", "away")`. A count has none."""
    lines: Sequence[float] = ()
    """For a count, the lines at which its Brier score and calibration are taken."""
    counted = "the count"
    """For a count, what it is of, if the family's name does not say."""
    groupings: Sequence[str] = ()
    """What `--by` offers besides month and club. Each is in `Prediction.facts`, for the game or each side."""
    columns: Sequence[str]
    """Of `--out`: `game_id`, `date`, `home`, `away`, `side`, `mean`, `pmf`, or `p_` and an outcome."""
    series: Sequence[str] = ()
    """The Kalshi series whose past markets can be replayed."""
    timetable: Timetable
    needs_archive = True
    remedy = "Check the dates, or run `trader data sync`."
    """What to do when it has nothing to predict."""

    @cached_property
    def opposed(self) -> bool:
        """Whether what is good for one side is bad for the other. A study that counts a margin sets it."""
        return any(outcome.startswith("away") for outcome in self.outcomes[-1:])

    @abstractmethod
    def history(self, database: Database, last: date, competition: str | None) -> History:
        """The archive up to `last`. If it will not do, raise `BadInput` and say how to fill it."""

    @abstractmethod
    def walk(self, history: History, trial: Trial) -> Sequence[Prediction]:
        """Predict each game of the trial from what was known before it, in order of day."""

    @abstractmethod
    def rewrite(self, history: History, target: Prediction, trial: Trial) -> History:
        """The history with all that the target's forecast must not know changed or removed.

        The game itself stays, with another result. The look-ahead check requires the same forecast.
        """

    @abstractmethod
    def fit(self, history: History) -> object:
        """The model to freeze, or a dict of several by name."""

    @abstractmethod
    def card(self, models: Path) -> Card:
        """Of the model file in this folder."""

    def published(self, history: History) -> History:
        """Without what was imported for research only. A model file may trade, so it is fitted on this."""
        return history

    def sample(self, history: History) -> object:
        """Like `fit`, with NUTS."""
        raise BadInput(f"The {self.model_file} model has no sampler. Leave out --nuts.")

    def pitfalls(self, history: History) -> Mapping[str, Sequence[str]]:
        """Kinds of game that the look-ahead check should be sure to try, each with its games' ids."""
        return {}

    def own_files(self) -> Collection[str]:
        """The names of files that its walks have read outside the history, which `rewrite` cannot change."""
        return ()

    def rivals(
        self, database: Database, predictions: Sequence[Prediction]
    ) -> Mapping[str, Mapping[Key, Opinion]]:
        """Imported prices and other people's forecasts of these games, by name. See `CLOSE`."""
        return {}

    def read_candidate(self, path: Path, predictions: Sequence[Prediction]) -> dict[Key, Opinion] | None:
        """A candidate's forecasts in a layout of this family's own. None if they are in `columns`."""
        return None

    def link(self, contracts: Sequence[Contract], history: History) -> Mapping[str, Link | Skip]:
        """For a replay, by ticker. `Link.game` is `Prediction.game`."""
        return {}

    def offer(self, prediction: Prediction, line: Opinion, priced_by: Opinion) -> Offer | None:
        """The contract nearest to one of the rivals' lines, at the chance that it or a later line gives."""
        return None

    def neutral_games(self, history: History) -> Collection[str]:
        """The ids of those that a tick would have found to be on neutral ground."""
        return ()


AnyStudy: TypeAlias = Study[Any]


def find_study(family: str) -> AnyStudy:
    """Of a shipped family, or else of a user's Python model."""
    try:
        study: AnyStudy = load_family(family).study()
    except BadInput as unknown:
        study = resolve_name(_USERS_STUDY)(family)
        if study is None:
            raise BadInput(f"{unknown} No model in TRADER_PLUGINS has that name either.") from None
    return study


def predict(study: Study[History], history: History, trial: Trial) -> Sequence[Prediction]:
    predictions = study.walk(history, trial)
    if not predictions:
        raise BadInput(
            f"The archive has no games to predict from {trial.first} to {trial.last}. {study.remedy}"
        )
    return predictions
