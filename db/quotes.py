"""The forward record: quotes as they changed, and when each announcement was first seen."""

from collections.abc import Mapping
from datetime import datetime

from db import schema
from db.database import Database
from markets.book import Book
from markets.contract import Side


def store_quotes(database: Database, at: datetime, books: Mapping[str, Book]) -> None:
    """The top of each book, in YES prices."""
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


def store_sightings(database: Database, at: datetime, notes: Mapping[tuple[str, str], str]) -> None:
    """`notes` are by game id and what was announced."""
    rows = [{"game": game, "what": what, "at": at, "value": value} for (game, what), value in notes.items()]
    with database.writing() as connection:
        schema.upsert(connection, schema.sightings, rows)
