"""Other people's forecasts of who wins a baseball game."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

from msgspec import Struct
from pydantic import Field

from db.archive import Collection
from db.database import Database
from strategy.evaluation.prediction import Key, Opinion, Prediction, span
from trader.baseball.research.naming import Club, Day, GameNumber, label, matched
from trader.plugins.study import CLOSE, OPEN
from trader.research.importing import Chance, distinct, rows_of, summary
from wire.errors import BadInput
from wire.table import Also, closest_layout, read_text

_RETROSHEET_ID = r"^[A-Z0-9]{3}\d{9}$"


class Published(Struct, frozen=True, array_like=True):
    """It names its game by Retrosheet's id, or else by the clubs."""

    model: str
    date: date
    p_home: float
    game_id: str = ""
    away: str = ""
    home: str = ""
    game_number: int = 0

    @property
    def key(self) -> str:
        return f"{self.game_id or label(self)} by {self.model}"


class _Row(Struct):
    """FiveThirtyEight's file has two models in a row, and chances for whichever club it took as home."""

    date: Day
    p_home: Annotated[Chance | None, Also("rating_prob1")]
    model: Annotated[str, Field(max_length=60)] = ""
    game_id: Annotated[str, Field(pattern=_RETROSHEET_ID), Also("retro_game_id")] = ""
    away: Club = ""
    home: Club = ""
    game_number: GameNumber = 0
    published_at: datetime | None = None
    scheduled_start: datetime | None = None
    elo_prob1: Chance | None = None
    team1_is_retro_home: bool = True

    def __post_init__(self) -> None:
        if not (self.game_id or (self.away and self.home)):
            raise ValueError("the game is not named. Give game_id, or away and home.")
        if self.p_home is None and self.elo_prob1 is None:
            raise ValueError("p_home is blank. Fill it in or remove the row.")
        if self.published_at and self.scheduled_start and self.published_at > self.scheduled_start:
            raise ValueError("published_at is after scheduled_start, so this is no forecast. Remove the row.")

    def forecasts(self, file: Path) -> Iterator[Published]:
        chances = {self.model or file.name.partition(".")[0]: self.p_home}
        if self.elo_prob1 is not None:
            chances = {"FiveThirtyEight": self.p_home, "FiveThirtyEight Elo": self.elo_prob1}
        for model, chance in chances.items():
            if chance is not None:
                p_home = chance if self.team1_is_retro_home else 1 - chance
                yield Published(
                    model, self.date, p_home, self.game_id, self.away, self.home, self.game_number
                )


PUBLISHED = Collection("baseball/forecasts", Published)


def read(database: Database, paths: Sequence[Path]) -> str:
    forecasts = _read(paths)
    PUBLISHED.put(database, ((key, forecast.date, forecast) for key, forecast in forecasts.items()))
    models = sorted({forecast.model for forecast in forecasts.values()})
    return summary(len(forecasts), f"forecasts by {', '.join(models)}", {})


def published(database: Database, predictions: Sequence[Prediction]) -> dict[str, dict[Key, Opinion]]:
    """By model."""
    by_model = defaultdict(list)
    for forecast in PUBLISHED.read(database, *span(predictions)):
        by_model[forecast.model].append(forecast)
    return {
        f"{model} (imported)" if model in (OPEN, CLOSE) else model: _opinions(forecasts, predictions)
        for model, forecasts in by_model.items()
    }


class _ById(Struct):
    game_id: str
    p_home: float


class _ByClubs(Struct):
    date: Day
    away: str
    home: str
    p_home: float


def candidate(path: Path, predictions: Sequence[Prediction]) -> dict[Key, Opinion] | None:
    """One model's forecasts, in a file that names its games by date and clubs. None if it has their ids."""
    if closest_layout(read_text(path), [_ById, _ByClubs]) is _ById:
        return None
    forecasts = list(_read([path]).values())
    if len(models := sorted({forecast.model for forecast in forecasts})) > 1:
        raise BadInput(f"{path} has the forecasts of {', '.join(models)}. Give a file of one model.")
    return _opinions(forecasts, predictions)


def _read(paths: Sequence[Path]) -> dict[str, Published]:
    found = (forecast for path in paths for row in rows_of([path], _Row) for forecast in row.forecasts(path))
    return distinct(found, lambda forecast: forecast.key)


def _opinions(forecasts: Sequence[Published], predictions: Sequence[Prediction]) -> dict[Key, Opinion]:
    """The home club's chance and the visitor's."""
    by_id = {prediction.game: prediction for prediction in predictions}
    pairs = [(by_id[forecast.game_id], forecast) for forecast in forecasts if forecast.game_id in by_id]
    pairs += matched((forecast for forecast in forecasts if not forecast.game_id), predictions)
    return {p.key: (forecast.p_home, 1 - forecast.p_home) for p, forecast in pairs}
