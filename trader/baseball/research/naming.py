"""How an imported row names a baseball game, and which game that is."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Annotated, Protocol, TypeVar

from pydantic import AfterValidator, Field

from sports.baseball.clubs import club_named
from strategy.evaluation.prediction import Prediction
from wire.table import Also


def club_code(name: str) -> str:
    if not (ours := club_named(name)):
        raise ValueError(
            f"{name[:60]!r} is not a club's code or full name. Write it like NYY, or add "
            f"'MLB: {name[:60]} = CODE' to TRADER_NAMES"
        )
    return ours


Club = Annotated[str, AfterValidator(club_code)]
Day = Annotated[date, Also("game_date")]
GameNumber = Annotated[int, Field(ge=0, le=3)]


class Naming(Protocol):
    @property
    def date(self) -> Day: ...
    @property
    def away(self) -> str: ...
    @property
    def home(self) -> str: ...
    @property
    def game_number(self) -> int: ...


Named = TypeVar("Named", bound=Naming)


def label(row: Naming) -> str:
    return f"{row.away} at {row.home} on {row.date}" + (
        f", game {row.game_number}" if row.game_number else ""
    )


def matched(rows: Iterable[Named], predictions: Sequence[Prediction]) -> Iterator[tuple[Prediction, Named]]:
    """Each game that exactly one row names. A row with no number never names half of a doubleheader."""
    # A Retrosheet id ends in the game's number. Some sources number a single game 1.
    games = {(p.day, p.away, p.home, int(p.game[-1])): p for p in predictions}
    games = {(*key[:3], 1): p for key, p in games.items() if not key[3]} | games
    found = [
        (games[key], row) for row in rows if (key := (row.date, row.away, row.home, row.game_number)) in games
    ]
    claims = Counter(prediction.key for prediction, _ in found)
    return ((prediction, row) for prediction, row in found if claims[prediction.key] == 1)
