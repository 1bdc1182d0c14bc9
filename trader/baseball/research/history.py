"""What every baseball study learns from."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from db.database import Database
from markets.contract import Contract, Link
from markets.kalshi.baseball import ReadTerms
from markets.skips import Skip
from sports.baseball.records import FinishedGame
from strategy.baseball.method import TUNED_THROUGH
from strategy.evaluation.prediction import Prediction
from trader.baseball.archive import BIRTHS, GAMES
from trader.baseball.research import links, lookahead
from trader.plugins.study import Study, Timetable, Trial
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
    timetable = Timetable(
        horizon=timedelta(hours=48),
        beyond_horizon="it is over 2 days to the start, when few starters are known",
        confirmed=timedelta(hours=1),
        game_length=timedelta(hours=4),  # The last of a day's games ends by 04:00 Eastern.
    )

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


class GameStudy(BaseballStudy):
    """Of a family of bets on single games."""

    def __init__(self, series: Sequence[str], read_terms: ReadTerms) -> None:
        self.series, self._read_terms = series, read_terms

    def link(self, contracts: Sequence[Contract], history: History) -> Mapping[str, Link | Skip]:
        return links.link_played(contracts, history.games, self._read_terms)


def tuning(year: int) -> str:
    """For a card: whether the method's constants had seen this season."""
    return "chosen on it" if year <= TUNED_THROUGH else "chosen without it"


def too_few_games(needed: int) -> BadInput:
    return BadInput(
        f"A fit needs {needed:,} games after the archive's first season. "
        "Run `trader data sync` with an earlier --from."
    )
