"""What every baseball study learns from."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from db.database import Database
from sports.baseball.records import FinishedGame
from strategy.evaluation.prediction import Prediction
from trader.baseball.archive import BIRTHS, GAMES
from trader.baseball.research import lookahead
from trader.research.study import Study, Trial
from wire.errors import BadInput

_LONGEST_SUSPENSION = timedelta(days=200)


class History(NamedTuple):
    games: Sequence[FinishedGame]
    """In the order that they ended."""
    births: dict[int, int]

    @property
    def first_season(self) -> int:
        """The ratings start from nothing, so no fit learns from it."""
        return self.games[0].ended.year


class BaseballStudy(Study[History]):
    def history(self, database: Database, last: date, competition: str | None) -> History:
        """Games that had begun by `last`, even if they were suspended until after it."""
        if competition:
            raise BadInput("--competition is for football.")
        stored = GAMES.read(database, last=min(last, date.max - _LONGEST_SUSPENSION) + _LONGEST_SUSPENSION)
        games = [game for game in stored if game.matchup.day <= last]
        if not games:
            raise BadInput(f"The archive has no baseball games up to {last}. Run `trader data sync`.")
        return History(games, BIRTHS.get(database) or {})

    def rewrite(self, history: History, target: Prediction, trial: Trial) -> History:
        return history._replace(games=lookahead.rewrite(history.games, target, trial))

    def pitfalls(self, history: History) -> Mapping[str, Sequence[str]]:
        return lookahead.pitfalls(history.games)


def too_few_games(needed: int) -> BadInput:
    return BadInput(
        f"A fit needs {needed:,} games after the archive's first season. "
        "Run `trader data sync` with an earlier --from."
    )
