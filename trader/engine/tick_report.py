"""What a tick says of itself, as it is stored."""

from collections import Counter
from datetime import datetime

from msgspec import Struct

from db.state import Document
from markets.skips import Reason
from trader.risk.privacy import public_reason


class Failure(Struct, frozen=True):
    step: str
    code: str
    message: str
    """Private."""


class Report(Struct, frozen=True, kw_only=True):
    at: datetime
    seconds: float
    portfolio: str
    """The key of the portfolio that `why` and `skips` are about: the live one, if live trading is on."""
    why: str
    """One sentence, fit to be public."""
    games: int
    """To come."""
    priced: int
    """Bets that had a forecast and a book."""
    placed: dict[str, int]
    """Orders, by portfolio key."""
    skips: dict[Reason, int]
    """Some of the reasons are private."""
    failures: list[Failure]
    warnings: list[str]
    """Private."""
    last_good: datetime | None
    failed_in_a_row: int
    sports_down: list[str] = []
    """The sports whose feeds failed, if nothing else did and another sport went on trading."""
    why_by_portfolio: dict[str, str] = {}
    halted: list[str] = []
    """The keys of the portfolios that a halt stopped."""

    @property
    def public_skips(self) -> dict[Reason, int]:
        return dict(Counter(map(public_reason, Counter(self.skips).elements())).most_common())


REPORT = Document("report", Report)
