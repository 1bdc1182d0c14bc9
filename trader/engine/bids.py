"""The best bids on what is held. They are only shown: no cap, stake or brake goes by them."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec import Struct

from db.ledger import Ledger
from db.state import Document
from markets.book import Book
from markets.broker import Venue
from markets.contract import Side
from markets.money import Price
from markets.skips import Skip
from strategy.accounting.portfolio import Portfolio


class Bids(Struct, frozen=True):
    at: datetime
    best: dict[Side, Price | None]
    """None where nobody was buying."""


BIDS = Document("bids", dict[str, Bids])
"""By ticker. One whose book cannot be read keeps its last."""


def note_bids(ledger: Ledger, books: Mapping[str, Book | Skip], at: datetime) -> None:
    stored = BIDS.get(ledger.database) or {}
    bids = {}
    for ticker in _held(ledger.portfolios.values()):
        if isinstance(book := books.get(ticker), Book):
            bids[ticker] = Bids(at, {side: book.bid(side) for side in Side})
        elif ticker in stored:
            bids[ticker] = stored[ticker]
    if bids != stored:
        BIDS.put(ledger.database, bids)


def fetch_other_bids(ledger: Ledger, venue: Venue, at: datetime) -> None:
    """Those that the tick which began `at` has not priced, such as of games in play."""
    stored = BIDS.get(ledger.database) or {}
    fresh = {ticker for ticker, bids in stored.items() if bids.at == at}
    if others := _held(ledger.portfolios.values()) - fresh:
        note_bids(ledger, venue.books(sorted(others)), at)


def _held(portfolios: Iterable[Portfolio]) -> set[str]:
    return {position.ticker for portfolio in portfolios for position in portfolio.open if position.count}
