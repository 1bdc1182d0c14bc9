"""The `total` and `spread` families in research. They share one walk, one fit and one card."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path
from statistics import fmean

from msgspec.structs import replace

from db.database import Database
from sports.baseball.records import FinishedGame, Matchup
from strategy.baseball import ratings
from strategy.baseball.pregame import before_each, known_at
from strategy.baseball.ratings import Ratings
from strategy.baseball.runs import conditions
from strategy.baseball.runs.baselines import Rolling
from strategy.baseball.runs.conditions import Conditions
from strategy.baseball.runs.fit import LEAST_GAMES, Examples
from strategy.baseball.runs.model import TERMS, Chances, RunsModel, Season, Sides, read_sides
from strategy.evaluation.compact import compact
from strategy.evaluation.prediction import Key, Opinion, Prediction
from strategy.evaluation.scoring import score
from strategy.forecast import Layer
from strategy.modelfile import thaw
from trader.baseball.research import lines
from trader.baseball.research.history import GameStudy, History, facts, too_few_games, tuning
from trader.baseball.run_ladders import Ladder
from trader.plugins.card import Card, Table, coefficient_table
from trader.plugins.study import Trial

ROLLING, PLAYED_OUT = "rolling mean", "rolling mean, played out"

_HELD_OUT = """Each season below is forecast by a fit on the seasons before it, with posted line-ups, weather
and umpire, postseason included. Log scores are of the total, and higher is better.
Pairs are forecast / actual."""
_SCORES = ("Season", "Games", "Log score", "Rolling mean's", "Runs", "Home side wins by 2 or more")
_LIMITS = """every game is taken to be played to its end, though rain shortens a few. It does not know which
relievers are rested, and a new ball or rule reaches it only as the league's level moves. The market's
closing price is sharper."""


class Walk:
    """The states, advancing through a history, with a refit before each season."""

    def __init__(self, history: History, model: RunsModel, shipped: tuple[Ratings, Conditions] | None = None):
        """With `shipped` states it goes on from them and never refits, like a tick."""
        self._history, self._model, self._refits = history, model, shipped is None
        self.ratings, self.conditions = shipped or (
            Ratings(method=model.method, births=history.births),
            Conditions(),
        )
        self._starts = self.ratings.through, self.conditions.through
        self.rolling, self.examples = Rolling(), Examples(model)

    def forecasts(self, trial: Trial) -> Iterator[tuple[FinishedGame, Matchup, Chances]]:
        """Each game with what was known of it. The rare one that was called off level is left out."""
        for game, matchup, model, sides in self.inputs(trial):
            yield game, matchup, model.chances(sides, matchup)

    def inputs(self, trial: Trial) -> Iterator[tuple[FinishedGame, Matchup, RunsModel, Sides]]:
        """What each of those forecasts is made from."""
        model, fitted_for = self._model, None
        for game in before_each(self._history.games, self._learn, trial.lag):
            day, sides = game.matchup.day, None
            if day > trial.last:
                break
            if self._refits and day.year > self._history.first_season:
                self.examples.add(game, sides := read_sides(self.ratings, self.conditions, game.matchup))
            if day < trial.first or game.home.runs == game.away.runs:
                continue
            if self._refits and fitted_for != day.year:
                known_until = min(date(day.year, 1, 1), day - timedelta(trial.lag))
                model, fitted_for = self.examples.fit(known_until), day.year
            matchup = known_at(trial.layer, game.matchup)
            if sides is None or trial.layer is Layer.EARLY:
                sides = read_sides(self.ratings, self.conditions, matchup)
            yield game, matchup, model, sides

    def _learn(self, game: FinishedGame) -> None:
        self.rolling.update(game)
        if game.ended > self._starts[1]:
            conditions.update(self.conditions, game, self.ratings)
        if game.ended > self._starts[0]:
            ratings.update(self.ratings, game)


class _RunsStudy(GameStudy):
    model_file = "runs"

    def __init__(self, ladder: Ladder) -> None:
        super().__init__((ladder.series,), ladder.read_terms)
        self._ladder = ladder

    @abstractmethod
    def _view(self, chances: Chances) -> Sequence[float]:
        """As `Prediction.pmf`."""

    @abstractmethod
    def _actual(self, game: FinishedGame) -> int: ...

    def _terms(self, model: RunsModel, sides: Sides) -> dict[str, float]:
        """On the log of runs: the home side's less the visitors' for a margin, and their mean for a total."""
        parts = zip(TERMS, model.weights, sides.home, sides.away, strict=True)
        return {"usual_runs": sides.usual} | {
            name: weight * (home - away if self.opposed else (home + away) / 2)
            for name, weight, home, away in parts
        }

    def _baselines(self, rolling: Rolling, matchup: Matchup) -> dict[str, Opinion]:
        return {PLAYED_OUT: self._view(rolling.played_out(matchup))}

    def walk(self, history: History, trial: Trial) -> Sequence[Prediction]:
        model = thaw("runs", RunsModel, trial.models).model
        rated = thaw("ratings", Ratings, trial.models).model
        usual = thaw("conditions", Conditions, trial.models).model
        unseen = trial.first - timedelta(trial.lag) > max(model.last, rated.through, usual.through)
        walk = Walk(history, model, (rated, usual) if unseen and rated.method == model.method else None)
        predictions = (
            Prediction(
                game=game.id,
                day=matchup.day,
                away=matchup.away.club,
                home=matchup.home.club,
                pmf=self._view(chances),
                actual=self._actual(game),
                baselines=self._baselines(walk.rolling, matchup),
                forecasts={self._ladder.bet: self._ladder.forecast(chances, matchup)}
                if trial.trading
                else {},
                facts=facts(game),
                terms=self._terms(fitted, sides),
            )
            for game, matchup, fitted, sides in walk.inputs(trial)
            for chances in [fitted.chances(sides, matchup)]
        )
        return list(map(compact, predictions))

    def fit(self, history: History) -> object:
        walk = Walk(history, RunsModel(weights=()))
        held_out = walk.forecasts(Trial(date(history.first_season + 2, 1, 1), date.max))
        seasons = tuple(
            _season(year, [_marks(game, chances, walk.rolling) for game, _, chances in games])
            for year, games in groupby(held_out, lambda forecast: forecast[1].day.year)
        )
        model = walk.examples.fit()
        if not model.games:
            raise too_few_games(LEAST_GAMES)
        return {"runs": replace(model, seasons=seasons), "conditions": walk.conditions}

    def card(self, models: Path) -> Card:
        model, checksum = thaw("runs", RunsModel, models)
        weights = dict(zip(TERMS, model.weights, strict=True))
        seasons = [
            (
                season.year,
                f"{season.games:,}",
                f"{season.log_score:.4f}",
                f"{season.rolling_log_score:.4f}",
                f"{season.runs[0]:.2f} / {season.runs[1]:.2f}",
                f"{season.covers[0]:.1%} / {season.covers[1]:.1%}",
                tuning(season.year),
            )
            for season in model.seasons
        ]
        return Card(
            "Totals and run lines",
            f"{model.games:,} games from {model.first} to {model.last}",
            checksum,
            coefficients=[
                coefficient_table("Term", "On the log of a side's runs", weights),
                f"A side's variance is {1 + model.shape.dispersion:.3f} times its mean.",
            ],
            held_out=[_HELD_OUT, Table((*_SCORES, "The constants were"), seasons)],
            limits=_LIMITS,
        )


class TotalStudy(_RunsStudy):
    lines = (6.5, 7.5, 8.5, 9.5, 10.5)
    columns = ("game_id", "mean", "pmf")

    def rivals(
        self, database: Database, predictions: Sequence[Prediction]
    ) -> Mapping[str, Mapping[Key, Opinion]]:
        return lines.totals(database, predictions)

    def _view(self, chances: Chances) -> Sequence[float]:
        return chances.total

    def _actual(self, game: FinishedGame) -> int:
        return game.away.runs + game.home.runs

    def _baselines(self, rolling: Rolling, matchup: Matchup) -> dict[str, Opinion]:
        return {ROLLING: rolling.total(matchup), **super()._baselines(rolling, matchup)}


class SpreadStudy(_RunsStudy):
    """Scored at the usual run line, 1.5 either way."""

    outcomes = ("home_by_2", "one_run", "away_by_2")
    columns = ("game_id", "p_home_by_2", "p_one_run", "p_away_by_2")

    def _view(self, chances: Chances) -> Sequence[float]:
        return sum(chances.home_by[2:]), chances.home_by[1] + chances.away_by[1], sum(chances.away_by[2:])

    def _actual(self, game: FinishedGame) -> int:
        margin = game.home.runs - game.away.runs
        return 0 if margin >= 2 else 2 if margin <= -2 else 1


def _marks(game: FinishedGame, chances: Chances, rolling: Rolling) -> tuple[float, ...]:
    total = game.away.runs + game.home.runs
    return (
        -score(chances.total, total).log_loss,
        -score(rolling.total(game.matchup), total).log_loss,
        sum(runs * chance for runs, chance in enumerate(chances.total)),
        total,
        sum(chances.home_by[2:]),
        game.home.runs - game.away.runs >= 2,
    )


def _season(year: int, marks: Sequence[tuple[float, ...]]) -> Season:
    ours, rolling, runs, scored, covers, covered = (
        round(fmean(each), 4) for each in zip(*marks, strict=True)
    )
    return Season(year, len(marks), ours, rolling, (runs, scored), (covers, covered))
