"""All that research knows of a family."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Generic, TypeVar

from db.database import Database
from markets.contract import Contract, Link
from markets.skips import Skip
from strategy.forecast import Layer
from strategy.modelfile import FROZEN
from strategy.research.prediction import Key, Opinion, Prediction

History = TypeVar("History")

CLOSE = "close"
"""Among a study's rivals, the name of the bookmakers' closing price."""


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


class Study(ABC, Generic[History]):
    """`History` is whatever the family learns from. Only the study looks inside it."""

    model_file: str
    """The name that `thaw` knows its frozen model by."""
    outcomes: Sequence[str] = ()
    """Such as `("home", "away")` or `("home", "draw", "away")`. A count has none."""
    lines: Sequence[float] = ()
    """For a count, the lines at which its Brier score and calibration are taken."""
    columns: Sequence[str]
    """Of `--out`: `game_id`, `date`, `home`, `away`, `side`, `mean`, `pmf`, or `p_` and an outcome."""
    series: Sequence[str] = ()
    """The Kalshi series that list it."""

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
    def fit(self, history: History, *, nuts: bool = False) -> object:
        """The model to freeze. Raise `BadInput` for `nuts` if the family has no sampler."""

    @abstractmethod
    def card(self, models: Path) -> str:
        """Coefficients, training span, held-out scores and limits, as Markdown."""

    def rivals(
        self, database: Database, predictions: Sequence[Prediction]
    ) -> Mapping[str, Mapping[Key, Opinion]]:
        """Imported prices and other people's forecasts of these games, by name. See `CLOSE`."""
        return {}

    def link(self, contracts: Sequence[Contract], history: History) -> Mapping[str, Link | Skip]:
        """For a replay, by ticker. `Link.game` is `Prediction.game`."""
        return {}
