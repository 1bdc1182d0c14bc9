"""The `strikeouts` family in research: its walk-forward, its fit and its card."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean

import msgspec

from markets.kalshi.baseball_strikeouts import ladder
from sports.baseball.records import FinishedGame
from strategy.baseball import ratings
from strategy.baseball.pregame import before_each, known_at
from strategy.baseball.ratings import Ratings
from strategy.baseball.strikeouts import effects
from strategy.baseball.strikeouts.baselines import RecentStarts
from strategy.baseball.strikeouts.effects import Effects, Pace
from strategy.baseball.strikeouts.fit import LEAST_GAMES, Fitted, fit, starts
from strategy.baseball.strikeouts.laplace import Posterior, Trials, laplace
from strategy.baseball.strikeouts.model import LINES, HeldOut, StrikeoutModel, distribution
from strategy.baseball.strikeouts.nuts import nuts
from strategy.baseball.strikeouts.start import foresee
from strategy.baseball.strikeouts.terms import dot
from strategy.evaluation.compact import compact
from strategy.evaluation.prediction import Prediction
from strategy.evaluation.scoring import at_line, misses
from strategy.modelfile import thaw
from trader.baseball.model_states import EFFECTS, RATINGS
from trader.baseball.research.history import GameStudy, History, facts
from trader.baseball.strikeout_ladder import price
from trader.plugins.card import Card, coefficient_table
from trader.plugins.study import Trial
from wire.errors import BadInput

_TOO_FEW = (
    f"The strikeout model needs {LEAST_GAMES} earlier games to fit on. "
    "Choose a later date, or run `trader data sync` with an earlier --from."
)


class StrikeoutStudy(GameStudy):
    model_file = "strikeouts"
    lines = LINES
    columns = ("game_id", "side", "mean", "pmf")
    remedy = "Strikeouts need the plate appearances of those dates. Check them, or run `trader data sync`."

    def walk(self, history: History, trial: Trial) -> Sequence[Prediction]:
        """Refits before each season. Past the frozen files' last day it goes on from them, like a tick."""
        frozen = Fitted(
            thaw(self.model_file, StrikeoutModel, trial.models).model,
            thaw(EFFECTS.file, Effects, trial.models).model,
            thaw(RATINGS.file, Ratings, trial.models).model,
        )
        ends = frozen.model.last, frozen.effects.through, frozen.ratings.through
        if trial.first - timedelta(trial.lag) > max(ends) and frozen.model.pace == frozen.effects.pace:
            return list(map(compact, go_on(frozen, history.games, trial)))
        pace = frozen.model.pace
        del frozen  # The fits need its memory.
        first_fit = _enough_games(history)[LEAST_GAMES - 1].ended + timedelta(1)
        earliest = max(trial.first, first_fit + timedelta(trial.lag))
        days = [day for game in history.games if earliest <= (day := game.matchup.day) <= trial.last]
        if not days and earliest > trial.first:
            raise BadInput(_TOO_FEW)
        predictions: list[Prediction] = []
        for year in sorted({day.year for day in days}):
            first = max(earliest, date(year, 1, 1))
            known = first - timedelta(trial.lag)
            # An archive that begins in this season has no winter before it.
            games = games_before(history, min(known, date(year, 1, 1))) or games_before(history, known)
            season = replace(trial, first=first, last=min(trial.last, date(year, 12, 31)))
            walked = go_on(fit(games, Ratings(births=history.births), pace), history.games, season)
            predictions += map(compact, walked)
        return predictions

    def fit(self, history: History) -> object:
        return self._files(history, laplace)

    def sample(self, history: History) -> object:
        return self._files(history, nuts)

    def _files(self, history: History, solve: Callable[[Trials], Posterior]) -> object:
        model, state, _ = fit(_enough_games(history), Ratings(births=history.births), Pace(), solve)
        model = msgspec.structs.replace(model, held_out=_held_out(history, model.last.year))
        # Five places are far finer than any effect is known, and halve the file.
        brief = msgspec.json.Decoder(float_hook=lambda text: round(float(text), 5))
        return {self.model_file: model, EFFECTS.file: brief.decode(msgspec.json.encode(state))}

    def card(self, models: Path) -> Card:
        model, checksum = thaw(self.model_file, StrikeoutModel, models)
        margin = "one more point of edge than unders" if model.over_margin else "no more edge than unders"
        return Card(
            "Starter strikeouts",
            f"{model.starts:,} starts from {model.first} to {model.last}, with the `{model.solver}` solver",
            checksum,
            coefficients=(
                coefficient_table("Plate appearance", "Log-odds", model.slopes._asdict()),
                coefficient_table("Effect", "Standard deviation", model.scales._asdict()),
                coefficient_table("Correction for a start", "Log-odds", model.tilt._asdict()),
                coefficient_table("Expected length", "Batters", model.length._asdict()),
                f"Each strikeout so far above the number expected adds {model.form:.4f} to the log-odds of "
                f"the next,\nand {model.reprieve:.4f} to the log-odds that he is taken out.",
            ),
            held_out=(
                _scores(model.held_out) if model.held_out else "The archive had no season to hold out.",
                f"Overs need {margin}.",
            ),
            limits="it knows only major-league plate appearances. It cannot see an announced pitch limit, an "
            "injury,\na change in velocity or the minor leagues. "
            "It has not been scored against market prices.",
        )


def games_before(history: History, day: date) -> list[FinishedGame]:
    """The games with a start to learn from that were over by then, or none if they are too few."""
    games = [game for game in history.games if game.ended < day and game.away.appearances]
    return games if len(games) >= LEAST_GAMES else []


def _enough_games(history: History) -> list[FinishedGame]:
    if not (games := games_before(history, date.max)):
        raise BadInput(_TOO_FEW)
    return games


def go_on(fitted: Fitted, games: Sequence[FinishedGame], trial: Trial) -> Iterator[Prediction]:
    """Advance the states in place, as ticks would, and forecast the trial's starts on the way."""
    model, state, rated = fitted
    effects_end, ratings_end, recent = state.through, rated.through, RecentStarts()

    def learn(game: FinishedGame) -> None:
        for fielding, turns in starts(game):
            recent.note(fielding.starter, sum(turns))
        if game.ended > effects_end:
            effects.update(state, game)
        if game.ended > ratings_end:
            ratings.update(rated, game)

    since = min(effects_end.year, ratings_end.year)
    for game in before_each((game for game in games if game.ended.year >= since), learn, trial.lag):
        if game.matchup.day > trial.last:
            break
        matchup = known_at(trial.layer, game.matchup)
        for fielding, turns in starts(game) if matchup.day >= trial.first else ():
            side, team = ("home", matchup.home) if fielding is game.matchup.home else ("away", matchup.away)
            start, pitcher = foresee(state, rated, matchup, team), str(team.starter)
            yield Prediction(
                game=game.id,
                side=side,
                day=matchup.day,
                away=matchup.away.club,
                home=matchup.home.club,
                pmf=distribution(model, start),
                actual=sum(turns),
                baselines={"his recent starts": recent.distribution(team.starter)},
                forecasts={ladder(pitcher, team.club): price(model, start, pitcher)} if trial.trading else {},
                facts=facts(game),
                terms={
                    "strikeout_log_odds": fmean(start.logits) + dot(model.tilt, start.tilt),
                    "batters": dot(model.length, start.workload),
                },
            )


def _held_out(history: History, year: int) -> HeldOut | None:
    season = Trial(date(year, 1, 1), date(year, 12, 31))
    if not (earlier := games_before(history, season.first)):
        return None
    predictions = list(go_on(fit(earlier, Ratings(births=history.births), Pace()), history.games, season))
    if not predictions:
        return None
    missed = misses(predictions)
    overs = (at_line(predictions, line) for line in LINES)
    return HeldOut(
        year,
        len(predictions),
        rmse=round(missed.rmse, 4),
        bias=round(missed.bias, 4),
        overs=tuple(round(over.forecast - over.observed, 4) for over in overs),
    )


def _scores(season: HeldOut) -> str:
    overs = ", ".join(
        f"{100 * error:+.1f} at {line}" for line, error in zip(LINES, season.overs, strict=True)
    )
    return (
        f"Held out, all {season.starts:,} starts of {season.year} with posted line-ups: "
        f"RMSE {season.rmse:.3f}, bias {season.bias:+.3f}.\n"
        f"The chance of the over, less its frequency, in points: {overs}."
    )
