"""The archive: dated records, such as finished games and imported prices, in named collections."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, Generic, TypeVar

import msgspec
import sqlalchemy as sa

from db import schema
from db.database import Database

T = TypeVar("T")

_TABLE = schema.archive


@dataclass(frozen=True)
class Collection(Generic[T]):
    """Declare one beside the code that fills it: `GAMES = Collection("baseball/games", FinishedGame)`."""

    name: str
    kind: type[T]

    def put(self, database: Database, records: Iterable[tuple[str, date, T]]) -> None:
        """Store (key, day, record)s. A record replaces any other under its key."""
        encode = msgspec.msgpack.Encoder().encode
        rows = {
            key: {"collection": self.name, "key": key, "day": day, "body": encode(record)}
            for key, day, record in records
        }
        with database.writing() as connection:
            schema.upsert(connection, _TABLE, list(rows.values()))

    def keys(self, database: Database, first: date = date.min, last: date = date.max) -> set[str]:
        return set(self._column(database, _TABLE.c.key, first, last))

    def read(self, database: Database, first: date = date.min, last: date = date.max) -> list[T]:
        """In order of day, then key. Both ends are included."""
        decode = msgspec.msgpack.Decoder(self.kind).decode
        return [decode(body) for body in self._column(database, _TABLE.c.body, first, last)]

    def _column(self, database: Database, column: sa.Column[Any], first: date, last: date) -> list[Any]:
        query = sa.select(column).where(_TABLE.c.collection == self.name, _TABLE.c.day.between(first, last))
        with database.reading() as connection:
            return list(connection.scalars(query.order_by(_TABLE.c.day, _TABLE.c.key)))
