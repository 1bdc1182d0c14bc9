"""A model of football in research."""

from collections.abc import Iterator
from datetime import date

from sports.football.outcomes import DRAW
from strategy.evaluation.prediction import Prediction
from strategy.football.model import Method
from strategy.football.model_state import History
from strategy.modelfile import thaw
from trader.api import FinishedGame
from trader.football.families import MatchResult
from trader.football.pool_state import METHOD
from trader.football.research.history import Past
from trader.football.research.match import MatchStudy
from trader.plugins.study import Trial
from trader.user_models.finding import Loaded
from trader.user_models.football.games import TIE, Quarter, as_forecast, quarters, work_out
from trader.user_models.studies import PASSED, UsersStudy, in_order, instead


class FootballStudy(UsersStudy, MatchStudy):
    remedy = f"{MatchStudy.remedy} {PASSED}"

    def __init__(self, model: Loaded) -> None:
        UsersStudy.__init__(self, model)
        MatchStudy.__init__(self, MatchResult.name, MatchResult.target)
        self._quarters: dict[str, Quarter] = {}
        """By origin. A replay and the look-ahead check walk the same past many times."""

    def _walk(self, past: Past, history: History, trial: Trial) -> Iterator[Prediction]:
        """As in a tick, each pool has a run of its own."""
        previews = list(self.previews(past, history, trial))
        if not previews:
            return
        asked = [as_forecast(match, found) for match, found in previews]
        steps = in_order(self._finished(history, trial), asked, trial.lag)
        shipped = self._predictions(history, trial, previews)
        for theirs, said in zip(shipped, self._model.forecasts(steps), strict=True):
            if said:
                home, away = theirs.home, theirs.away
                yield instead(theirs, {home: said[home], DRAW: said[TIE], away: said[away]})

    def _finished(self, history: History, trial: Trial) -> list[tuple[date, FinishedGame]]:
        method = thaw(METHOD, Method, trial.models).model
        origins = {first: each for first, each in quarters(method, history).items() if first <= trial.last}
        lacking = {first: origin for first, origin in origins.items() if origin not in self._quarters}
        self._quarters |= {quarter.origin: quarter for _, quarter in work_out(method, history, lacking)}
        return [(game.day, game) for origin in origins.values() for game in self._quarters[origin].games]
