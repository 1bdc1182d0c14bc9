"""A model of baseball in research."""

from collections.abc import Sequence

from markets.kalshi.baseball import WINNER_SERIES, winner_terms
from strategy.evaluation.prediction import Prediction
from strategy.forecast import Layer
from trader.baseball.research.history import History
from trader.baseball.research.winner import WinnerStudy
from trader.plugins.study import Trial
from trader.user_models.baseball.games import as_forecast, finished, shipped_walk
from trader.user_models.finding import Loaded
from trader.user_models.studies import PASSED, UsersStudy, in_order, instead


class BaseballStudy(UsersStudy, WinnerStudy):
    remedy = f"{WinnerStudy.remedy} {PASSED}"

    def __init__(self, model: Loaded) -> None:
        UsersStudy.__init__(self, model)
        WinnerStudy.__init__(self, [WINNER_SERIES], winner_terms)
        self._walked: tuple[History, list[Prediction]] | None = None

    def walk(self, history: History, trial: Trial) -> Sequence[Prediction]:
        if self._walked is None or self._walked[0] is not history:  # A replay walks one history many times.
            self._walked = history, shipped_walk(history, history.games[-1].ended, trial.models)
        every = self._walked[1]
        shipped = every if trial.layer is Layer.CONFIRMED and not trial.lag else super().walk(history, trial)
        shipped = [prediction for prediction in shipped if trial.first <= prediction.day <= trial.last]
        asked = list(as_forecast(history, shipped, trial.layer).values())
        steps = in_order(finished(history, every).values(), asked, trial.lag)
        return [
            instead(theirs, {theirs.home: chances[theirs.home], theirs.away: 1 - chances[theirs.home]})
            for theirs, chances in zip(shipped, self._model.forecasts(steps), strict=True)
            if chances
        ]
