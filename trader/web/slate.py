"""What the slate's pages are made from."""

from collections.abc import Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import groupby

from msgspec import Struct

from markets.skips import Reason
from trader.extras import POLYMARKET
from trader.figures.bets import Bet, as_bet
from trader.figures.slate import SlateRow, slate_rows
from trader.report import REPORT
from trader.slate import SLATE, Slate, SlateGame
from trader.web.query import Query, Refusal
from trader.web.views import Scene
from wire.clock import eastern_day

_STALE = timedelta(hours=1)
"""Beside the tick's own prices, older ones from Polymarket would mislead."""


class Listing(Struct):
    portfolio: str
    """Whose verdicts and positions these are."""
    rows: list[SlateRow]
    games: list[SlateGame]
    held: dict[str, Bet]
    """Open positions, by the key of their bet."""
    polymarket: Mapping[str, Mapping[str, Decimal]]
    polymarket_at: datetime | None
    skips: dict[Reason, int]


def slate(scene: Scene, query: Query) -> Listing:
    return _listing(scene, SLATE.get(scene.database) or Slate())


def game(scene: Scene, query: Query) -> Listing:
    games = [each for each in (SLATE.get(scene.database) or Slate()).games if each.id == query.game]
    if not games:
        raise Refusal(404, "That game is not on the slate. It may have started.")
    return _listing(scene, Slate(games))


def _listing(scene: Scene, shown: Slate) -> Listing:
    key, report = scene.pulse.portfolio or "", REPORT.get(scene.database)
    held = {}
    if portfolio := scene.portfolios.get(key):
        held = {position.bet: as_bet(key, position, portfolio.name) for position in portfolio.open}
    other = POLYMARKET.get(scene.database)
    if other and report and report.at - other.at > _STALE:
        other = None
    mids = {each.id: other.mids[each.id] for each in shown.games if other and each.id in other.mids}
    return Listing(
        *(key, slate_rows(shown, key), shown.games, held),
        *(mids, other.at if other and mids else None, report.skips if report else {}),
    )


def by_day(games: list[SlateGame]) -> list[tuple[date, list[SlateGame]]]:
    return [(day, list(own)) for day, own in groupby(games, lambda each: eastern_day(each.start))]
