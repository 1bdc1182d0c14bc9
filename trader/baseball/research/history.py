"""What every baseball study learns from."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple

from db.database import Database
from markets.contract import Contract, Link
from markets.kalshi.baseball import ReadTerms, link_contracts
from markets.skips import Skip
from sports.baseball.parks import NEUTRAL_VENUES
from sports.baseball.records import FinishedGame, Fixture
from strategy.baseball.method import TUNED_THROUGH
from strategy.evaluation.prediction import Opinion, Prediction
from trader.baseball.archive import BIRTHS
from trader.baseball.research import imported_games, lines, lookahead
from trader.baseball.research.imported_games import LONGEST_SUSPENSION
from trader.baseball.research.packed_games import read_packed
from trader.plugins.study import Offer, Study, Timetable, Trial
from wire.errors import BadInput

_LONGEST_VISIT = 10
"""A club that is the home side in a park for more games of a season has moved there."""


class History(NamedTuple):
    games: Sequence[FinishedGame]
    """In the order that they ended."""
    births: dict[int, int]
    imported: Collection[str] = ()
    """The ids of the games that came from the user's files."""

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
        stored = read_packed(database, min(last, date.max - LONGEST_SUSPENSION) + LONGEST_SUSPENSION)
        own = imported_games.standing(database)
        games = [game for game in imported_games.in_order(stored, own) if game.matchup.day <= last]
        if not games:
            raise BadInput(f"The archive has no baseball games up to {last}. Run `trader data sync`.")
        return History(games, BIRTHS.get(database) or {}, {game.id for game in own})

    def published(self, history: History) -> History:
        games = [game for game in history.games if game.id not in history.imported]
        if not games:
            raise BadInput(
                "The archive has only imported games, which no model file is fitted on. "
                "Run `trader data sync`."
            )
        return History(games, history.births)

    def rewrite(self, history: History, target: Prediction, trial: Trial) -> History:
        return history._replace(games=lookahead.rewrite(history.games, target, trial))

    def pitfalls(self, history: History) -> Mapping[str, Sequence[str]]:
        return lookahead.pitfalls(history.games)


class GameStudy(BaseballStudy):
    """Of a family of bets on single games."""

    groupings = ("park", "starter")

    def __init__(self, series: Sequence[str], read_terms: ReadTerms) -> None:
        self.series, self._read_terms = series, read_terms

    def link(self, contracts: Sequence[Contract], history: History) -> Mapping[str, Link | Skip]:
        return link_played(contracts, history.games, self._read_terms)

    def offer(self, prediction: Prediction, line: Opinion, priced_by: Opinion) -> Offer | None:
        return lines.offer(prediction, line, priced_by)

    def neutral_games(self, history: History) -> Collection[str]:
        return on_neutral_ground(history.games)


def link_played(
    contracts: Sequence[Contract], games: Iterable[FinishedGame], read_terms: ReadTerms
) -> Mapping[str, Link | Skip]:
    """By the live rule. The archive has no start times, so only a ticker's number splits a doubleheader."""
    fixtures = (
        Fixture(
            id=game.id,
            sport="baseball",
            day=game.matchup.day,
            start=datetime.combine(game.matchup.day, time(), UTC),
            start_known=False,
            away=game.matchup.away.club,
            home=game.matchup.home.club,
            number=game.matchup.number,
            matchup=game.matchup,
        )
        for game in games
    )
    return link_contracts(contracts, fixtures, read_terms)


def on_neutral_ground(games: Sequence[FinishedGame]) -> set[str]:
    """The archive does not say whose a park is, so that is read from where each club played in a season."""
    stays = [(game.matchup.day.year, game.matchup.home.club, game.matchup.park) for game in games]
    counts = Counter(stays)
    longest = {stay[:2]: count for stay, count in reversed(counts.most_common())}
    return {
        game.id
        for game, stay in zip(games, stays, strict=True)
        if game.matchup.park in NEUTRAL_VENUES or counts[stay] < min(longest[stay[:2]], _LONGEST_VISIT + 1)
    }


def facts(game: FinishedGame) -> dict[str, object]:
    """What a modeller is told of a game, beside its forecast."""
    matchup = game.matchup
    return {
        "game_number": matchup.number,
        "away_runs": game.away.runs,
        "home_runs": game.home.runs,
        "away_starter": matchup.away.starter,
        "home_starter": matchup.home.starter,
        "park": matchup.park,
    }


def tuning(year: int) -> str:
    """For a card: whether the method's constants had seen this season."""
    return "chosen on it" if year <= TUNED_THROUGH else "chosen without it"


def too_few_games(needed: int) -> BadInput:
    return BadInput(
        f"A fit needs {needed:,} games after the archive's first season. "
        "Run `trader data sync` with an earlier --from."
    )
