"""Whether each starter scores. The files have no goal times, so the first scorer cannot be graded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import expm1

from strategy.evaluation.prediction import Prediction
from strategy.football import forecasts
from strategy.football.model_state import History
from strategy.forecast import Layer
from trader.football.research.history import FootballStudy, Past
from trader.plugins.study import Trial
from wire.errors import BadInput


class ScorerStudy(FootballStudy):
    outcomes = ("scores", "blank")
    columns = ("date", "home", "away", "side", "p_scores")
    remedy = "Scorers need the starters of those dates: run `trader data import football-players FILE`."

    def walk(self, history: Past, trial: Trial) -> Sequence[Prediction]:
        if trial.layer is Layer.EARLY:
            raise BadInput("Scorers are graded on the starters, so only in the confirmed layer.")
        return super().walk(history, trial)

    def _walk(self, past: Past, history: History, trial: Trial) -> Iterator[Prediction]:
        starts = defaultdict(list)
        for row in history.appearances:
            if row.position:
                starts[row.player].append(row)
        for match, found in self.previews(past, history, trial):
            if found.layer is not Layer.CONFIRMED:
                continue
            for club, rates in zip((match.home, match.away), forecasts.scorer_rates(found), strict=True):
                for row in history.sides[match.day, club]:
                    if row.position and row.name in rates:
                        earlier = [
                            each.goals > 0
                            for each in starts[row.player]
                            if (match.day - each.day).days > trial.lag
                        ]
                        # As if he had first scored in one start of ten.
                        usual, chance = (sum(earlier) + 1) / (len(earlier) + 10), -expm1(-rates[row.name])
                        yield Prediction(
                            game=match.id,
                            side=f"{row.name} ({club})",
                            day=match.day,
                            away=match.away,
                            home=match.home,
                            pmf=(chance, 1 - chance),
                            actual=int(not row.goals),
                            baselines={"share of starts scored in": (usual, 1 - usual)},
                            terms={"goals": rates[row.name]},
                        )
