"""Sportsbook lines: moneylines and totals at the open and the close, in American odds."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Struct
from pydantic import AfterValidator, BeforeValidator, Field

from db.archive import Collection
from db.database import Database
from markets.contract import Link
from markets.kalshi.baseball import WINNER
from markets.kalshi.baseball_runs import TOTAL, over, under
from strategy.evaluation.prediction import Key, Opinion, OverUnder, Prediction, span
from trader.baseball.research.naming import Club, Day, GameNumber, label, matched
from trader.plugins.study import CLOSE, OPEN, Offer
from trader.research.importing import distinct, rows_of, summary

_EVENS = {"EVEN", "EVENS", "EV", "EVS"}
_MARGINS = (0.9, 1.25)
"""What a pair of prices may add up to. Outside it, one has lost its sign or belongs to another game."""


def _american(odds: float) -> float:
    if abs(odds) < 100:
        raise ValueError("American odds are +100 or more, or -100 or less")
    return odds


def _evens(cell: str) -> str:
    return "100" if cell.upper() in _EVENS else cell


Odds = Annotated[float, BeforeValidator(_evens), AfterValidator(_american)]
Total = Annotated[float, Field(gt=0, lt=40, multiple_of=0.5)]


class Line(Struct, frozen=True, omit_defaults=True):
    date: Day
    away: Club
    home: Club
    away_ml_close: Odds | None
    home_ml_close: Odds | None
    game_number: GameNumber = 0
    away_ml_open: Odds | None = None
    home_ml_open: Odds | None = None
    total_open: Total | None = None
    over_open: Odds | None = None
    under_open: Odds | None = None
    total_close: Total | None = None
    over_close: Odds | None = None
    under_close: Odds | None = None
    book: str = ""
    away_runs: int | None = None
    home_runs: int | None = None

    def __post_init__(self) -> None:
        _fair(self.home_ml_open, self.away_ml_open)
        _fair(self.home_ml_close, self.away_ml_close)
        _fair(self.over_open, self.under_open)
        _fair(self.over_close, self.under_close)

    @property
    def score(self) -> str:
        """Only to tell an unnumbered doubleheader from two rows that disagree about one game."""
        return "" if self.game_number or self.home_runs is None else f" ({self.away_runs}-{self.home_runs})"


LINES = Collection("baseball/lines", Line)


def read(database: Database, paths: Sequence[Path]) -> str:
    lines = distinct(rows_of(paths, Line), lambda line: label(line) + line.score)
    games = Counter(map(label, lines.values()))
    kept = [(label(line), line.date, line) for line in lines.values() if games[label(line)] == 1]
    LINES.put(database, kept)
    return summary(
        len(kept), "games' lines", {"of doubleheaders with no game_number": len(lines) - len(kept)}
    )


def moneylines(database: Database, predictions: Sequence[Prediction]) -> dict[str, dict[Key, Opinion]]:
    """The home club's chance and the visitor's."""
    opinions: dict[str, dict[Key, Opinion]] = defaultdict(dict)
    for prediction, line in _stored(database, predictions):
        for name, home in (
            (OPEN, _fair(line.home_ml_open, line.away_ml_open)),
            (CLOSE, _fair(line.home_ml_close, line.away_ml_close)),
        ):
            if home is not None:
                opinions[name][prediction.key] = (home, 1 - home)
    return opinions


def totals(database: Database, predictions: Sequence[Prediction]) -> dict[str, dict[Key, Opinion]]:
    opinions: dict[str, dict[Key, Opinion]] = defaultdict(dict)
    for prediction, line in _stored(database, predictions):
        for name, total, chance in (
            (OPEN, line.total_open, _fair(line.over_open, line.under_open)),
            (CLOSE, line.total_close, _fair(line.over_close, line.under_close)),
        ):
            if total is not None and chance is not None:
                opinions[name][prediction.key] = OverUnder(total, chance)
    return opinions


def offer(prediction: Prediction, line: Opinion, priced_by: Opinion) -> Offer | None:
    """The home club to win, or the over. Kalshi has no pushes, so a total of 8 becomes over 8.5."""
    game = prediction.game
    if isinstance(line, OverUnder) and isinstance(priced_by, OverUnder):
        runs = math.floor(line.line) + 1
        chance = _at_least(runs, priced_by, prediction.pmf)
        link = Link(game=game, bet=TOTAL, yes=over(runs), no=under(runs))
        return None if chance is None else Offer(link, chance, prediction.actual >= runs)
    if isinstance(priced_by, OverUnder):
        return None
    link = Link(game=game, bet=WINNER, yes=prediction.home, no=prediction.away)
    return Offer(link, priced_by[0], prediction.actual == 0)


def _at_least(runs: int, view: OverUnder, pmf: Sequence[float]) -> float | None:
    """A bookmaker prices one total. The model's odds at another are moved as far as he moves them at his."""
    below, above = sum(pmf[: math.ceil(view.line)]), sum(pmf[math.floor(view.line) + 1 :])
    fewer, enough = sum(pmf[:runs]), sum(pmf[runs:])
    if not (below and above and fewer):
        return None
    odds = enough / fewer * view.over / (1 - view.over) * below / above
    return odds / (1 + odds)


def _stored(database: Database, predictions: Sequence[Prediction]) -> Iterator[tuple[Prediction, Line]]:
    return matched(LINES.read(database, *span(predictions)), predictions)


def _fair(odds: float | None, against: float | None) -> float | None:
    """The first side's chance, with the bookmaker's margin taken out in proportion."""
    if odds is None or against is None:
        return None
    first, second = (100 / (100 + price) if price > 0 else price / (price - 100) for price in (odds, against))
    if not _MARGINS[0] <= first + second <= _MARGINS[1]:
        raise ValueError(
            f"the odds {odds:+g} and {against:+g} cannot be two sides of one bet. Check their signs."
        )
    return first / (first + second)
