"""The forward record: quotes as they changed, and when each announcement was first seen."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

import sqlalchemy as sa

from db import schema
from db.database import Database
from db.state import Document
from markets.book import Book
from markets.contract import Side

KEPT_WHOLE = timedelta(days=1)

_HOUR = timedelta(hours=1)
_UNTHINNED = Document("quotes/unthinned", dict[datetime, list[str]])
"""The times at which ticks stored quotes, each with the tickers to keep. Imported quotes are never in it."""


def store_quotes(
    database: Database, at: datetime, books: Mapping[str, Book], keep: Collection[str] = ()
) -> None:
    """The top of each book, in YES prices. Those of the tickers to `keep` are never thinned."""
    if not books:
        return
    rows = [
        {
            "at": at,
            "ticker": ticker,
            "bid": book.bid(Side.YES),
            "ask": book.ask(Side.YES),
            "bid_size": book.yes[0][1] if book.yes else None,
            "ask_size": book.no[0][1] if book.no else None,
        }
        for ticker, book in books.items()
    ]
    with database.writing() as connection:
        schema.upsert(connection, schema.quotes, rows)
        unthinned = _UNTHINNED.get(database) or {}
        unthinned[at] = sorted({*keep, *unthinned.get(at, ())})
        _UNTHINNED.put(database, unthinned)


def thin_quotes(database: Database, now: datetime) -> None:
    """Of the oldest hour that is due, keep each ticker's last quote. That is its close, in its last hour."""
    unthinned = _UNTHINNED.get(database)
    if not unthinned:
        return
    end = min(unthinned).replace(minute=0, second=0, microsecond=0) + _HOUR
    if end > now - KEPT_WHOLE:
        return
    due = {at: unthinned.pop(at) for at in sorted(unthinned) if at < end}
    table = schema.quotes
    of_the_hour = table.c.at.in_(due)
    with database.writing() as connection:
        rows = connection.execute(sa.select(table).where(of_the_hour).order_by(table.c.at)).mappings().all()
        last = {row["ticker"]: row["at"] for row in rows}
        kept = [
            dict(row) for row in rows if row["at"] == last[row["ticker"]] or row["ticker"] in due[row["at"]]
        ]
        # Written again, the few that are kept fill whole pages, and the other pages are free to reuse.
        connection.execute(table.delete().where(of_the_hour))
        schema.upsert(connection, table, kept)
        _UNTHINNED.put(database, unthinned)


def store_sightings(database: Database, at: datetime, notes: Mapping[tuple[str, str], str]) -> None:
    """`notes` are by game id and what was announced."""
    rows = [{"game": game, "what": what, "at": at, "value": value} for (game, what), value in notes.items()]
    with database.writing() as connection:
        schema.upsert(connection, schema.sightings, rows)
