"""A model of a sport that we do not ship, in research."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from db.database import Database
from markets.contract import Contract, Link
from markets.kalshi.baseball import WINNER
from markets.skips import Reason, Skip
from strategy.evaluation.prediction import Key, Opinion, Prediction
from strategy.forecast import Forecast
from trader.api import FinishedGame
from trader.plugins.study import CLOSE, Study, Timetable, Trial
from trader.user_models.finding import Loaded
from trader.user_models.own_sport.games import checked_games, ticker, unplayed
from trader.user_models.studies import PASSED, UsersStudy, in_order
from wire.errors import BadInput


class OwnSportStudy(UsersStudy, Study[Sequence[FinishedGame]]):
    outcomes = ("home", "away")
    columns = ("game_id", "p_home")
    opposed = True
    needs_archive = False
    remedy = f"Its games are those that the model's `games` gives. {PASSED}"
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
