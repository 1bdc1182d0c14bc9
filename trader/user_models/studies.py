"""A user's model in research. Walk-forward, the look-ahead check, comparisons and replays use these."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path

from msgspec.structs import replace

from db.database import Database
from markets.contract import Contract, Link
from markets.kalshi.baseball import WINNER, WINNER_SERIES, winner_terms
from markets.skips import Reason, Skip
from strategy.evaluation.prediction import Key, Opinion, Prediction
from strategy.forecast import Forecast, Layer
from trader.api import FinishedGame
from trader.baseball.research.history import History
from trader.baseball.research.winner import WinnerStudy
from trader.plugins.card import Card
from trader.plugins.study import CLOSE, AnyStudy, Study, Timetable, Trial
from trader.settings import load_settings
from trader.user_models import baseball
from trader.user_models.finding import Loaded, find, load
from trader.user_models.own_sport import checked_games, in_order, ticker, unplayed
from wire.errors import BadInput

SHIPPED = "shipped model"

_PASSED = "The model may have passed on them all."


def users_study(name: str) -> AnyStudy | None:
    if (declared := find(name, load_settings().trader_plugins)) is None:
        return None
    return (_OwnSport if declared.series else _Baseball)(load(declared))


class _Users:
    def __init__(self, model: Loaded) -> None:
        self._model = model
        self.model_file = model.declared.name

    def own_files(self) -> Collection[str]:
        return self._model.consulted

    def fit(self, history: object) -> object:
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


class _Baseball(_Users, WinnerStudy):
    remedy = f"{WinnerStudy.remedy} {_PASSED}"

    def __init__(self, model: Loaded) -> None:
        _Users.__init__(self, model)
        WinnerStudy.__init__(self, [WINNER_SERIES], winner_terms)
        self._walked: tuple[History, list[Prediction]] | None = None

    def walk(self, history: History, trial: Trial) -> Sequence[Prediction]:
        if self._walked is None or self._walked[0] is not history:  # A replay walks one history many times.
            self._walked = history, baseball.shipped_walk(history, history.games[-1].ended, trial.models)
        every = self._walked[1]
        shipped = every if trial.layer is Layer.CONFIRMED and not trial.lag else super().walk(history, trial)
        shipped = [prediction for prediction in shipped if trial.first <= prediction.day <= trial.last]
        asked = list(baseball.as_forecast(history, shipped, trial.layer).values())
        steps = in_order(baseball.finished(history, every).values(), asked, trial.lag)
        return [
            _instead(theirs, chances)
            for theirs, chances in zip(shipped, self._model.forecasts(steps), strict=True)
            if chances
        ]


class _OwnSport(_Users, Study[Sequence[FinishedGame]]):
    outcomes = ("home", "away")
    columns = ("game_id", "p_home")
    opposed = True
    needs_archive = False
    remedy = f"Its games are those that the model's `games` gives. {_PASSED}"
    timetable = Timetable(
        horizon=timedelta(days=7),
        beyond_horizon="it is over a week to the start",
        confirmed=timedelta(0),
        game_length=timedelta(hours=4),
    )

    def __init__(self, model: Loaded) -> None:
        super().__init__(model)
        self.series = [model.declared.series]
        self._games = [game for game in checked_games(model) if isinstance(game, FinishedGame)]

    def history(self, database: Database, last: date, competition: str | None) -> Sequence[FinishedGame]:
        if competition:
            raise BadInput("--competition is for football.")
        return [game for game in self._games if game.day <= last]

    def walk(self, history: Sequence[FinishedGame], trial: Trial) -> Sequence[Prediction]:
        """A tie is learned from and not scored."""
        games = [game for game in history if trial.first <= game.day <= trial.last and game.home_won != 0.5]
        steps = in_order(((game.day, game) for game in history), list(map(unplayed, games)), trial.lag)
        return [
            Prediction(
                game=game.event,
                day=game.day,
                away=game.away,
                home=game.home,
                pmf=(chances[game.home], 1 - chances[game.home]),
                actual=int(not game.home_won),
                forecasts={WINNER: Forecast(chances=chances)},
                facts={"away_score": game.away_score, "home_score": game.home_score},
            )
            for game, chances in zip(games, self._model.forecasts(steps), strict=True)
            if chances
        ]

    def rewrite(
        self, history: Sequence[FinishedGame], target: Prediction, trial: Trial
    ) -> Sequence[FinishedGame]:
        unknown = target.day - timedelta(trial.lag)
        return [
            game
            if game.day < unknown
            else replace(game, away_score=game.home_score, home_score=game.away_score, close=None)
            for game in history
            if game.day <= target.day
        ]

    def rivals(
        self, database: Database, predictions: Sequence[Prediction]
    ) -> Mapping[str, Mapping[Key, Opinion]]:
        return {CLOSE: {(game.event, ""): (game.close, 1 - game.close) for game in self._games if game.close}}

    def link(
        self, contracts: Sequence[Contract], history: Sequence[FinishedGame]
    ) -> Mapping[str, Link | Skip]:
        links = dict(_links(history))
        return {contract.ticker: links.get(contract.ticker, Skip(Reason.NO_GAME)) for contract in contracts}


def _links(games: Sequence[FinishedGame]) -> Iterator[tuple[str, Link]]:
    for game in games:
        for club, other in ((game.home, game.away), (game.away, game.home)):
            yield ticker(game, club), Link(game=game.event, bet=WINNER, yes=club, no=other, start=game.start)


def _instead(shipped: Prediction, chances: Mapping[str, float]) -> Prediction:
    home = chances[shipped.home]
    both = {shipped.home: home, shipped.away: 1 - home}
    return replace(
        shipped,
        pmf=(home, 1 - home),
        terms={},
        baselines={**shipped.baselines, SHIPPED: shipped.pmf},
        forecasts={bet: Forecast(chances=both, layer=said.layer) for bet, said in shipped.forecasts.items()},
    )


def _names(paths: Mapping[str, object]) -> str:
    return ", ".join(sorted(f"`{Path(path).name}`" for path in paths)) or "none"
