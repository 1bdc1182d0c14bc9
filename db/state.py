"""Stored state: typed documents under a key, each replaced whole."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
import sqlalchemy as sa

from db import schema
from db.database import Database

T = TypeVar("T")

_READ = sa.select(schema.state.c.body).where(schema.state.c.key == sa.bindparam("key"))


@dataclass(frozen=True)
class Document(Generic[T]):
    """Declare one beside the code that owns it: `RATINGS = Document("baseball/ratings", Ratings)`."""

    key: str
    kind: type[T]

    def get(self, database: Database) -> T | None:
        with database.reading() as connection:
            body = connection.scalar(_READ, {"key": self.key})
        return None if body is None else msgspec.json.decode(body, type=self.kind)

    def put(self, database: Database, value: T) -> None:
        with database.writing() as connection:
            schema.upsert(connection, schema.state, [{"key": self.key, "body": msgspec.json.encode(value)}])

    def delete(self, database: Database) -> None:
        with database.writing() as connection:
            connection.execute(schema.state.delete().where(schema.state.c.key == self.key))


def documents_under(database: Database, prefix: str, kind: type[T]) -> list[tuple[Document[T], T]]:
    """Those whose keys begin so, in the order of their keys, each with its value."""
    table = schema.state
    query = sa.select(table.c.key, table.c.body).where(table.c.key.startswith(prefix, autoescape=True))
    with database.reading() as connection:
        rows = connection.execute(query.order_by(table.c.key)).all()
    return [(Document(key, kind), msgspec.json.decode(body, type=kind)) for key, body in rows]
