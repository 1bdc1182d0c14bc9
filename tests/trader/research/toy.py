"""A synthetic league, and small studies of it, some of which cheat."""

from datetime import date, timedelta

from markets.kalshi.baseball import WINNER, WINNER_SERIES, winner_terms
from sports.baseball.records import Batting, Contact, FinishedGame, Matchup, PlateAppearance, Result, Team
from strategy.evaluation.prediction import Prediction
from strategy.forecast import Forecast, Layer
from strategy.modelfile import thaw
from trader.baseball import runs, winner
from trader.baseball.archive import GAMES
from trader.baseball.research import forecasts, lines, lookahead
from trader.baseball.research.history import BaseballStudy, link_played, on_neutral_ground
from trader.plugins.card import Card
from trader.plugins.study import Study

OPENING = date(2026, 4, 1)


def game(day, away_runs=2, home_runs=5, *, number=0, away="BOS", home="NYY", suspended=0):
    """On the `day`th day after the opening."""
    played = OPENING + timedelta(day)
    turn = PlateAppearance(1, 2, Result.OUT, Contact.GROUND, 1, 4, False, False)
    clubs = {
        "away": Team(club=away, starter=1, lineup=(5,) * 9),
        "home": Team(club=home, starter=2, lineup=(7,) * 9),
    }
    return FinishedGame(
        id=f"{'NYA' if home == 'NYY' else home}{played:%Y%m%d}{number}",
        matchup=Matchup(day=played, number=number, park=1, **clubs),
        ended=played + timedelta(suspended),
        away=Batting(away_runs, (turn,) * 30),
        home=Batting(home_runs, (turn,) * 30),
    )


def season(days=200):
    """The home club wins three days in five."""
    return [game(day, *((2, 5) if day % 5 < 3 else (4, 1))) for day in range(days)]


class Toy(Study):
    """`chance(game, known, everything, trial)` gives the home club's, and `known` is what it may use."""

    model_file = "toy"
    outcomes = ("home", "away")
    columns = ("game_id", "p_home")
    series = (WINNER_SERIES,)
    timetable = BaseballStudy.timetable

    def __init__(self, chance=None):
        self.chance = chance

    def history(self, database, last, competition):
        return GAMES.read(database, last=last)

    def walk(self, history, trial):
        return [
            self.predict(each, history, trial)
            for each in history
            if trial.first <= each.matchup.day <= trial.last
        ]

    def predict(self, each, history, trial):
        day, away, home = each.matchup.day, each.matchup.away.club, each.matchup.home.club
        if self.chance:
            known = [other for other in history if other.ended < day - timedelta(trial.lag)]
            chance = self.chance(each, known, history, trial)
        else:
            chance = thaw("toy", float, trial.models).model if (trial.models / "toy.json").exists() else 0.6
        return Prediction(
            game=each.id,
            day=day,
            away=away,
            home=home,
            pmf=(chance, 1 - chance),
            actual=int(each.away.runs > each.home.runs),
            baselines={"coin": (0.5, 0.5)},
            forecasts={WINNER: Forecast(chances={home: chance, away: 1 - chance}, layer=Layer.EARLY)},
        )

    def rewrite(self, history, target, trial):
        return lookahead.rewrite(history, target, trial)

    def pitfalls(self, history):
        return lookahead.pitfalls(history)

    def fit(self, history):
        return home_share(history)

    def card(self, models):
        share, checksum = thaw("toy", float, models)
        return Card("Toy", "a toy league", checksum, [f"The home club wins {share:.0%}."], [], "it is a toy.")

    def rivals(self, database, predictions):
        return lines.moneylines(database, predictions) | forecasts.published(database, predictions)

    def link(self, contracts, history):
        return link_played(contracts, history, winner_terms)

    def offer(self, prediction, line, priced_by):
        return lines.offer(prediction, line, priced_by)

    def neutral_games(self, history):
        return on_neutral_ground(history)


class ToyTotal(Toy):
    """Five to nine runs, evenly."""

    outcomes = ()
    lines = (6.5,)
    columns = ("game_id", "mean", "pmf")
    series = ()

    def predict(self, each, history, trial):
        runs = each.away.runs + each.home.runs
        pmf = [0] * 5 + [0.2] * 5
        return Prediction(game=each.id, day=each.matchup.day, away="BOS", home="NYY", pmf=pmf, actual=runs)

    def rivals(self, database, predictions):
        return lines.totals(database, predictions)


def home_share(games):
    return sum(each.home.runs > each.away.runs for each in games) / len(games) if games else 0.5


class Winner(winner.Winner):
    study = Toy


class Total(runs.Total):
    study = ToyTotal
