"""The tables. No column holds a float, and none belongs to one sport."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache
from importlib import import_module
from typing import Any

import sqlalchemy as sa

REVISION = "0001"
"""The newest migration. Revisions sort in the order that they apply."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Millionths(sa.TypeDecorator[Decimal]):
    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else int(value.scaleb(6))

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> Decimal | None:
        return None if value is None else Decimal(value) / 10**6


class Instant(sa.TypeDecorator[datetime]):
    """Microseconds since 1970, so that no database's idea of a time zone touches it."""

    impl = sa.BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> int | None:
        return None if value is None else (value - _EPOCH) // _MICROSECOND

    def process_result_value(self, value: int | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * _MICROSECOND


metadata = sa.MetaData()
_Seq = sa.BigInteger().with_variant(sa.Integer, "sqlite")

ledger = sa.Table(
    "ledger",
    metadata,
    sa.Column("seq", _Seq, primary_key=True, autoincrement=False),
    sa.Column("hash", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("bet", sa.Text),
    sa.Column("body", sa.Text, nullable=False),
    sa.Index("ledger_kind", "kind", "seq"),
    sa.Index("ledger_bet", "bet", "seq"),
)

portfolios = sa.Table(
    "portfolios",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("body", sa.Text, nullable=False),
)

positions = sa.Table(
    "positions",
    metadata,
    sa.Column("id", _Seq, primary_key=True, autoincrement=False),
    sa.Column("portfolio", sa.Text, nullable=False),
    sa.Column("family", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("current", sa.Boolean, nullable=False),  # Still part of the portfolio that a tick loads.
    sa.Column("changed", sa.BigInteger, nullable=False),  # The ledger's head when it was last written.
    sa.Column("body", sa.Text, nullable=False),
    sa.Index("positions_current", "current"),
    sa.Index("positions_portfolio", "portfolio", "status", "id"),
    sa.Index("positions_family", "family", "status", "portfolio", "id"),
    sa.Index("positions_status", "status", "id", "family"),
    sa.Index("positions_changed", "changed"),
)

# Private: the exchange's ids, each with the ledger entry that it stands behind.
receipts = sa.Table(
    "receipts",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("seq", sa.BigInteger, nullable=False),
    sa.Index("receipts_seq", "seq"),
)

state = sa.Table(
    "state",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("body", sa.LargeBinary, nullable=False),
)

quotes = sa.Table(
    "quotes",
    metadata,
    sa.Column("at", Instant, primary_key=True),
    sa.Column("ticker", sa.Text, primary_key=True),
    sa.Column("bid", Millionths),
    sa.Column("ask", Millionths),
    sa.Column("bid_size", Millionths),
    sa.Column("ask_size", Millionths),
    sqlite_with_rowid=False,
)

sightings = sa.Table(
    "sightings",
    metadata,
    sa.Column("game", sa.Text, primary_key=True),
    sa.Column("what", sa.Text, primary_key=True),
    sa.Column("at", Instant, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

archive = sa.Table(
    "archive",
    metadata,
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("day", sa.Date, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sa.Index("archive_day", "collection", "day", "key"),
)


def upsert(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        connection.execute(_upsert(connection.dialect.name, table), rows)


@cache
def _upsert(dialect: str, table: sa.Table) -> sa.Executable:
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    changes = {column.name: insert.excluded[column.name] for column in table.c if not column.primary_key}
    differs = sa.or_(*(table.c[name].is_distinct_from(new) for name, new in changes.items()))
    statement: sa.Executable = insert.on_conflict_do_update(
        index_elements=table.primary_key, set_=changes, where=differs
    )
    return statement
