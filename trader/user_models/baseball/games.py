"""Baseball's games as a user's model sees them: each with what the shipped model made of it beforehand."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path

from db.archive import Collection
from db.database import Database
from db.state import Document
from sports.baseball.records import Matchup
from strategy.baseball.pregame import known_at
from strategy.baseball.ratings import Ratings
from strategy.evaluation.prediction import Prediction
from strategy.forecast import Layer
from strategy.modelfile import thaw
from trader.api import FinishedGame, Game
from trader.baseball.archive import BIRTHS, GAMES, REVISIONS
from trader.baseball.research.history import History
from trader.baseball.research.packed_games import read_packed
from trader.baseball.winner import Winner
from trader.plugins.study import Trial

_EARLIER = Collection("baseball/games-for-models", FinishedGame)
"""Those up to the last day of the ratings' file. They take a walk of the whole archive to make."""
_EARLIER_FROM = Document("baseball/games-for-models", str)


def to_game(matchup: Matchup, shipped: float, features: Mapping[str, float]) -> Game:
    away, home = matchup.away, matchup.home
    return Game(
        day=matchup.day,
        away=away.club,
        home=home.club,
        shipped=shipped,
        features=dict(features),
        away_starter=away.starter,
        home_starter=home.starter,
        away_lineup=away.lineup,
        home_lineup=home.lineup,
        park=matchup.park,
    )


def as_forecast(history: History, predictions: Iterable[Prediction], layer: Layer) -> dict[str, Game]:
    """By id."""
    matchups = {game.id: game.matchup for game in history.games}
    return {p.game: to_game(known_at(layer, matchups[p.game]), p.pmf[0], p.terms) for p in predictions}


def finished(history: History, predictions: Iterable[Prediction]) -> dict[str, tuple[date, FinishedGame]]:
    """By id, each with the day that it ended, in that order."""
    before = as_forecast(history, predictions, Layer.CONFIRMED)
    return {
        game.id: (game.ended, before[game.id].finished(away=game.away.runs, home=game.home.runs))
        for game in history.games
        if game.id in before
    }


def shipped_walk(history: History, last: date, models: Path) -> list[Prediction]:
    """Every game: by season's refits up to the model files' last day, and from those files after it."""
    through, study = _through(models), Winner.study()
    spans = (history.games[0].matchup.day, min(last, through)), (through + timedelta(1), last)
    return [
        prediction
        for first, end in spans
        if first <= end
        for prediction in study.walk(history, Trial(first, end, models=models, trading=True))
    ]


def archived(database: Database, models: Path, shipped: str) -> list[FinishedGame]:
    """For a tick: all the archive's games, in the order that they ended. `shipped` names the winner model."""
    through = _through(models)

    def walk(first: date, last: date) -> dict[str, tuple[date, FinishedGame]]:
        history = History(read_packed(database, last, first), BIRTHS.get(database) or {})
        if not history.games:
            return {}
        return finished(history, shipped_walk(history, history.games[-1].ended, models))

    origin = f"{shipped} {len(GAMES.keys(database, last=through))} {REVISIONS.get(database)}"
    if _EARLIER_FROM.get(database) != origin:
        records = [(key, ended, game) for key, (ended, game) in walk(date.min, through).items()]
        with database.writing():
            _EARLIER.revise(database, _EARLIER.items(database), records)
            _EARLIER_FROM.put(database, origin)
    return [*_EARLIER.read(database), *(game for _, game in walk(through + timedelta(1), date.max).values())]


def _through(models: Path) -> date:
    return thaw("ratings", Ratings, models).model.through
