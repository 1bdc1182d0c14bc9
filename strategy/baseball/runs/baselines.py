"""What the league's recent scoring alone says of a game. The runs model is scored beside it."""

from sports.baseball.records import FinishedGame, Matchup
from strategy.baseball.runs.mean import Mean
from strategy.baseball.runs.model import Chances, play_out
from strategy.baseball.runs.score import FIRST_FREE_RUNNER, Shape, negative_binomial

_MEMORY = 1000
"""In games."""
_TOTAL_DISPERSION = 1.2
_AWAY_SHARE, _HOME_SHARE = 0.481, 0.525
"""Of the mean total, what each side would score in nine full innings."""
_RUNNERS_LIFT = 1.009
"""What the free runner does to the mean total. It is in the scores already, and `play_out` adds it again."""


class Rolling:
    def __init__(self) -> None:
        self._total = Mean(8.8, 100)

    def update(self, game: FinishedGame) -> None:
        self._total.add((game.away.runs + game.home.runs) * 9 / game.matchup.innings, _MEMORY)

    def total(self, matchup: Matchup) -> list[float]:
        """One negative binomial, which does not know that a game cannot end level."""
        return negative_binomial(self._total.value * matchup.innings / 9, _TOTAL_DISPERSION, 50)

    def played_out(self, matchup: Matchup) -> Chances:
        """Average sides under the game's rules, which shows how much of the model's gain is only those."""
        lift = _RUNNERS_LIFT if matchup.day.year >= FIRST_FREE_RUNNER else 1
        total = round(self._total.value / lift, 1)  # So that most are cached.
        return play_out(_AWAY_SHARE * total, _HOME_SHARE * total, Shape(), matchup)
