"""The `futures` family in research: pre-season win totals, the fit and the card."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from math import comb
from pathlib import Path

from msgspec.structs import replace

from db.database import Database
from sports.baseball.records import FinishedGame
from strategy.baseball.ratings import Ratings
from strategy.baseball.season.fit import FULL_SEASON, Hindsight
from strategy.baseball.season.model import FIRST_YEAR, Scored, SeasonModel, from_ratings
from strategy.baseball.season.simulation import simulate
from strategy.evaluation.prediction import Prediction
from strategy.evaluation.scoring import misses
from strategy.modelfile import thaw
from trader.baseball.research.history import BaseballStudy, History, tuning
from trader.plugins.card import Card, Table
from trader.plugins.study import Trial
from wire.errors import BadInput

_HELD_OUT = "Each full season below is forecast on its opening day, by a fit on the seasons before it."
_LIMITS = """a club is the players that it has lately used, so winter signings, trades and injuries are
unknown until games show them. Ties in the standings are broken by lot. It is only ever traded on paper."""
_NO_SCORES = (
    f"There is no held-out score: the archive had no full season from {FIRST_YEAR} with two before it."
)


class FuturesStudy(BaseballStudy):
    model_file = "futures"
    lines = (70.5, 80.5, 90.5)
    columns = ("game_id", "mean", "pmf")
    remedy = "The dates must hold an opening day, and two whole seasons before it must be in the archive."

    def history(self, database: Database, last: date, competition: str | None) -> History:
        """To the end of that season, since the forecast is of all of it."""
        return super().history(database, date(last.year, 12, 31), competition)

    def walk(self, history: History, trial: Trial) -> Sequence[Prediction]:
        """Each club's wins, as forecast on opening day for the pairings that were then played."""
        past = Hindsight(
            Ratings(method=thaw("ratings", Ratings, trial.models).model.method, births=history.births)
        )
        predictions: list[Prediction] = []
        for games in past.openings(history.games):
            opening = games[0].matchup.day
            if opening > trial.last:
                break
            if opening >= trial.first:
                predictions += _predictions(past, games)
        return predictions

    def rewrite(self, history: History, target: Prediction, trial: Trial) -> History:
        """From opening day on, each side has the other's results at the plate."""
        games = [
            replace(game, away=game.home, home=game.away) if game.ended >= target.day else game
            for game in history.games
        ]
        return history._replace(games=games)

    def fit(self, history: History) -> object:
        past = Hindsight(Ratings(births=history.births))
        seasons = tuple(
            Scored(predictions[0].day.year, round(misses(predictions).rmse, 2))
            for games in past.openings(history.games)
            if len(games) >= FULL_SEASON and (predictions := list(_predictions(past, games)))
        )
        if (model := past.fit()) is None:
            raise BadInput("A fit needs a full season after the archive's first. Run `trader data sync`.")
        return {"futures": replace(model, seasons=seasons), "standings": past.standings}

    def card(self, models: Path) -> Card:
        model, checksum = thaw("futures", SeasonModel, models)
        phases = [
            (name, f"{phase.slope:.3f}", f"{phase.spread:.3f}")
            for name, phase in (("Before opening day", model.spring), ("From half-way", model.summer))
        ]
        seasons = [(season.year, f"{season.rmse:.2f}", tuning(season.year)) for season in model.seasons]
        scores = Table(("Season", "RMSE of the clubs' wins", "The method was"), seasons)
        return Card(
            "Season futures",
            f"the full seasons from {model.first} to {model.last}",
            checksum,
            coefficients=[
                Table(("Phase", "Log-odds for each run a game", "Doubt about talent, in log-odds"), phases),
                f"The home edge is {model.home:.3f} log-odds.",
            ],
            held_out=[_HELD_OUT, scores] if seasons else [_NO_SCORES],
            limits=_LIMITS,
        )


def _predictions(past: Hindsight, games: Sequence[FinishedGame]) -> Iterator[Prediction]:
    """Of the season on whose opening day `past` stands, if there is enough before it."""
    opening = games[0].matchup.day
    if opening.year < FIRST_YEAR or (model := past.fit()) is None:
        return
    schedule = Counter((game.matchup.away.club, game.matchup.home.club) for game in games)
    odds = simulate(from_ratings(model, past.ratings, past.standings, opening.year, schedule))
    played = Counter(team.club for game in games for team in (game.matchup.away, game.matchup.home))
    wins = Counter(
        (game.matchup.home if game.home.runs > game.away.runs else game.matchup.away).club
        for game in games
        if game.home.runs != game.away.runs
    )
    for club, count in played.items():
        coin = [comb(count, won) / 2**count for won in range(count + 1)]
        yield Prediction(
            game=f"{club}{opening.year}",
            day=opening,
            away="",
            home=club,
            pmf=odds[club].wins,
            actual=wins[club],
            baselines={"coin flips": coin},
        )
