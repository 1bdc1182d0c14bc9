"""The archive: dated records, such as finished games and imported prices, in named collections."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
import sqlalchemy as sa

from db import schema
from db.database import Database

T = TypeVar("T")

_TABLE = schema.archive


class Revision(NamedTuple):
    """What a publisher's latest word did to the records that were stored already."""

    corrected: int = 0
    withdrawn: int = 0

    def __str__(self) -> str:
        """The end of a line that says what a file gave."""
        return "".join(f"; {count:,} {name}" for name, count in self._asdict().items() if count)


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

    def revise(
        self, database: Database, old: Mapping[str, T], records: Iterable[tuple[str, date, T]]
    ) -> Revision:
        """Store (key, day, record)s in place of the `old` ones. Only what differs is written."""
        new = {key: (day, record) for key, day, record in records}
        changed = [(key, day, record) for key, (day, record) in new.items() if old.get(key) != record]
        withdrawn = [{"gone": key} for key in old if key not in new]
        with database.writing() as connection:
            if withdrawn:
                gone = (_TABLE.c.collection == self.name) & (_TABLE.c.key == sa.bindparam("gone"))
                connection.execute(_TABLE.delete().where(gone), withdrawn)
            self.put(database, changed)
        return Revision(sum(key in old for key, _, _ in changed), len(withdrawn))

    def keys(self, database: Database, first: date = date.min, last: date = date.max) -> set[str]:
        return set(self._column(database, _TABLE.c.key, first, last))

    def read(self, database: Database, first: date = date.min, last: date = date.max) -> list[T]:
        """In order of day, then key. Both ends are included."""
        decode = msgspec.msgpack.Decoder(self.kind).decode
        return [decode(body) for body in self._column(database, _TABLE.c.body, first, last)]

    def items(self, database: Database, first: date = date.min, last: date = date.max) -> dict[str, T]:
        with database.reading():
            keys = self._column(database, _TABLE.c.key, first, last)
            return dict(zip(keys, self.read(database, first, last), strict=True))

    def _column(self, database: Database, column: sa.Column[Any], first: date, last: date) -> list[Any]:
        query = sa.select(column).where(_TABLE.c.collection == self.name, _TABLE.c.day.between(first, last))
        with database.reading() as connection:
            return list(connection.scalars(query.order_by(_TABLE.c.day, _TABLE.c.key)))
