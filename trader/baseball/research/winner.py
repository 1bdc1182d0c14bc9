"""The `winner` family in research: its walk-forward, its fit and its card."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from db.database import Database
from markets.kalshi.baseball import WINNER
from sports.baseball.records import FinishedGame
from strategy.baseball import winner
from strategy.baseball.baselines import Baselines
from strategy.baseball.features import Features
from strategy.baseball.pregame import before_each, known_at
from strategy.baseball.ratings import Ratings, update
from strategy.baseball.winner import WinnerModel
from strategy.baseball.winner_fit import LEAST_GAMES, Examples
from strategy.baseball.winner_terms import terms
from strategy.evaluation.compact import compact
from strategy.evaluation.prediction import Key, Opinion, Prediction
from strategy.forecast import Forecast, Layer
from strategy.modelfile import thaw
from trader.baseball.research import forecasts, lines
from trader.baseball.research.history import GameStudy, History, facts, too_few_games, tuning
from trader.plugins.card import Card, Table, coefficient_table
from trader.plugins.study import Trial

_HELD_OUT = (
    "Each season below is forecast by a fit on the seasons before it, with posted line-ups, "
    "postseason included."
)
_LIMITS = """it knows only major-league plate appearances and scores. Injuries and trades reach it through
rosters and line-ups, and prospects and weather not at all. It is at best level with the closing price."""
_UNSCANNED = "Its residuals against the closing line have not been scanned. `trader lab winner` does that.\n"


class WinnerStudy(GameStudy):
    model_file = "winner"
    outcomes = ("home", "away")
    columns = ("game_id", "p_home")

    def walk(self, history: History, trial: Trial) -> Sequence[Prediction]:
        """Refits before each season. Past the frozen files' last day it goes on from them, like a tick."""
        model = thaw("winner", WinnerModel, trial.models).model
        state = thaw("ratings", Ratings, trial.models).model
        lag = timedelta(trial.lag)
        refit = trial.first - lag <= max(state.through, model.last) or state.method != model.method
        if refit:
            state = Ratings(method=model.method, births=history.births)
        start, baselines, examples = state.through, Baselines(), Examples(model.method)

        def learn(game: FinishedGame) -> None:
            baselines.update(game)
            if game.ended > start:
                update(state, game)

        predictions, fitted_for = [], None
        for game in before_each(history.games, learn, trial.lag):
            day = game.matchup.day
            if day > trial.last:
                break
            features, learns = Features(state, day.year), refit and day.year > history.first_season
            attacks = examples.add(game, features) if learns else None
            if day < trial.first or game.home.runs == game.away.runs:
                continue
            if refit and fitted_for != day.year:
                model, fitted_for = examples.fit(min(date(day.year, 1, 1), day - lag)), day.year
            matchup = known_at(trial.layer, game.matchup)
            if attacks is None or trial.layer is Layer.EARLY:
                attacks = features.attacks(matchup)
            chance, theirs = model.chance(*attacks), baselines.chances(matchup)
            layer = winner.layer(matchup) if trial.trading else None
            predictions.append(compact(_prediction(game, chance, terms(model, *attacks), theirs, layer)))
        return predictions

    def fit(self, history: History) -> object:
        state = Ratings(births=history.births)
        examples = Examples(state.method)
        for game in before_each(history.games, partial(update, state)):
            if game.matchup.day.year > history.first_season:
                examples.add(game, Features(state, game.matchup.day.year))
        model = examples.fit()
        if not model.games:
            raise too_few_games(LEAST_GAMES)
        seasons = filter(None, map(examples.season, range(model.first.year, model.last.year + 1)))
        return {
            "winner": replace(model, seasons=tuple(seasons)),
            "ratings": replace(state, births={}),
        }

    def card(self, models: Path) -> Card:
        model, checksum = thaw("winner", WinnerModel, models)
        weights = {f"{term}, per run": weight for term, weight in model.weights._asdict().items()}
        seasons = [(s.year, f"{s.games:,}", f"{s.brier:.5f}", tuning(s.year)) for s in model.seasons]
        return Card(
            "Winner",
            f"{model.games:,} games from {model.first} to {model.last}",
            checksum,
            coefficients=[coefficient_table("Term", "Log-odds", {"home side": model.home} | weights)],
            held_out=[_HELD_OUT, Table(("Season", "Games", "Brier", "The ratings' constants were"), seasons)],
            limits=_LIMITS,
            appendix=_residual_scan(models, checksum),
        )

    def read_candidate(self, path: Path, predictions: Sequence[Prediction]) -> dict[Key, Opinion] | None:
        return forecasts.candidate(path, predictions)

    def rivals(
        self, database: Database, predictions: Sequence[Prediction]
    ) -> Mapping[str, Mapping[Key, Opinion]]:
        return lines.moneylines(database, predictions) | forecasts.published(database, predictions)


def _residual_scan(models: Path, checksum: str) -> str:
    """What `trader lab winner` wrote, unless it was of another model."""
    path = models / "winner_scan.md"
    text = path.read_text("utf-8") if path.exists() else ""
    return text if checksum in text else _UNSCANNED


def _prediction(
    game: FinishedGame,
    chance: float,
    parts: Mapping[str, float],
    baselines: Mapping[str, float],
    layer: Layer | None,
) -> Prediction:
    """With a `layer`, it carries the forecast that a replay trades on."""
    away, home = game.matchup.away.club, game.matchup.home.club
    return Prediction(
        game=game.id,
        day=game.matchup.day,
        away=away,
        home=home,
        pmf=(chance, 1 - chance),
        actual=int(game.away.runs > game.home.runs),
        baselines={name: (theirs, 1 - theirs) for name, theirs in baselines.items()},
        forecasts={WINNER: Forecast(chances={home: chance, away: 1 - chance}, layer=layer)} if layer else {},
        facts=facts(game),
        terms=parts,
    )
