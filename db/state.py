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
