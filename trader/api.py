"""All that a model of your own imports. `trader model new NAME` writes one to start from.

    from trader.api import Game, Model

    class Homer(Model):
        name = "homer"

        def forecast(self, game: Game) -> float:
            return 0.54

A model gives chances. Stakebook decides what to buy and how much, and keeps the record.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any, ClassVar

from msgspec import Struct
from msgspec.structs import asdict

__all__ = ["FinishedGame", "Game", "Model"]


class Game(Struct, frozen=True, kw_only=True, tag=True, omit_defaults=True):
    """What is known of a game before it starts."""

    day: date
    """The local date, as in Kalshi's ticker. In football it can be a day off the ticker's."""
    away: str
    home: str
    """Such as `BOS` or `Man United`. In a sport of your own, spell it as Kalshi's tickers do."""
    neutral: bool = False
    """Whether the game is on neutral ground. It is never set in baseball, which has `park`."""

    # In a sport of your own, `Model.games` fills these in.
    start: datetime | None = None
    """With a time zone. A game is not traded without it."""
    event: str = ""
    """Kalshi's event ticker, unless it is like `KXNFLGAME-26SEP14DENKC`: series, day, away and home."""
    extra: Mapping[str, Any] = {}
    """Anything else that was known before the start, in types that JSON has."""

    # In baseball and football, Stakebook fills these in.
    shipped: float = 0.5
    """The shipped model's chance that the home club wins."""
    features: Mapping[str, float] = {}
    """What it made that from. Baseball's, such as `starter`, add up to the log-odds of `shipped`."""

    # In football only.
    shipped_chances: Mapping[str, float] = {}
    """The shipped model's three chances, by `home`, `"TIE"` and `away`, as `forecast` returns them."""
    competition: str = ""
    """A league's code, such as `E0`, or an international's tournament, such as `Friendly`."""

    # In baseball only. Players are MLBAM ids, as in Statcast.
    away_starter: int | None = None
    home_starter: int | None = None
    away_lineup: tuple[int, ...] = ()
    home_lineup: tuple[int, ...] = ()
    """The batting order, which is empty until it is posted."""
    park: int | None = None
    """MLB's id for the venue."""

    def finished(self, *, away: float, home: float, close: float | None = None) -> "FinishedGame":
        """This game with its score, for `Model.games`."""
        return FinishedGame(**asdict(self), away_score=away, home_score=home, close=close)


class FinishedGame(Game, frozen=True, kw_only=True):
    """A game as it looked before the start, and how it ended."""

    away_score: float
    home_score: float
    close: float | None = None
    """In a sport of your own, the closing line's chance of a home win. Research scores you against it."""

    @property
    def home_won(self) -> float:
        """1 or 0, and a half for a tie."""
        return 0.5 if self.home_score == self.away_score else float(self.home_score > self.away_score)


class Model(ABC):
    """Subclass it, set `name` and write `forecast`.

    Every run makes a new instance in a process of its own, whose working folder is that of your file.
    The instance is given the finished games in order, and is asked about a game only before its result.
    In football, each league has a run of its own, and the internationals have another.
    """

    name: ClassVar[str]
    """Of its family and its paper portfolio."""
    sport: ClassVar[str] = "baseball"
    """Or `football`, which is soccer. Stakebook supplies the games of both."""
    series: ClassVar[str] = ""
    """In place of `sport`, the Kalshi series of a sport of your own, such as `KXNFLGAME`."""
    games_file: ClassVar[str] = ""
    """With `series`, a CSV file in place of `games`: start, away, home, away_score and home_score."""
    feeds: ClassVar[Sequence[str]] = ()
    """Files that grow with the season, such as results. Every other file that you read is fingerprinted."""
    files: ClassVar[Sequence[str]] = ()
    """Files to fingerprint that Python does not open itself, such as those that Polars or SQLite read."""

    def games(self) -> Iterable[Game]:
        """With `series`, the sport's finished games and those to come, in any order."""
        return ()

    def learn(self, game: FinishedGame) -> None:  # noqa: B027
        """Take in one result. A model that keeps no state can leave this out."""

    @abstractmethod
    def forecast(self, game: Game) -> float | Mapping[str, float] | None:
        """The chance that the home club wins, or None to pass.

        To price other contracts of the event too, give each one's chance by the last part of its ticker:
        `{game.home: 0.5, "TIE": 0.2, game.away: 0.3}`. A model of football gives just those three.
        """
