"""The whole database as one file, which either kind of database can take back.

A backup is gzipped JSON Lines: a header, a line for each row, and an end mark. Rows name their
columns, so a later schema that only adds tables and nullable columns reads it as it is.
"""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import partial, reduce
from operator import or_
from typing import Annotated, Any, BinaryIO, Literal

import msgspec
import sqlalchemy as sa
from msgspec import Meta, Struct

from db import schema
from db.database import Database
from db.ledger import head, verify_stored
from wire.errors import BadInput

VERSION = 1
MAX_LINE = 2**28
_PAGE = 500
_DIGITS = 19

_Integer = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
_VALUES: dict[type, Any] = {
    sa.BigInteger: _Integer,
    sa.Text: str,
    sa.Boolean: bool,
    sa.LargeBinary: bytes,
    sa.Date: date,
    schema.Instant: Annotated[datetime, Meta(tz=True)],
    schema.Millionths: Decimal,
}


class _Header(Struct):
    format: Literal["stakebook backup"]
    version: int
    schema: str


class _End(Struct, tag_field="table", tag="", frozen=True):
    rows: int
    head: str


@dataclass(frozen=True)
class Contents:
    rows: int
    seq: int
    hash: str


def _row_type(table: sa.Table) -> type[Struct]:
    fields: list[Any] = []
    for column in table.c:
        name, kind = str(column.name), _VALUES[type(column.type)]
        fields.append((name, kind | None, None) if column.nullable else (name, kind))
    return msgspec.defstruct(
        "Row", fields, tag_field="table", tag=str(table.name), kw_only=True, forbid_unknown_fields=True
    )


_TABLES = {_row_type(table): table for table in schema.metadata.sorted_tables}
_encode = msgspec.json.Encoder().encode_lines
_decode = msgspec.json.Decoder(reduce(or_, [_End, *_TABLES])).decode


def back_up(database: Database, out: BinaryIO) -> Contents:
    """Write the database as it stands at one moment. Ticks may go on meanwhile."""
    with database.reading() as connection:
        # A backup that cannot be restored must not be found out on the day that it is needed.
        audit, count = verify_stored(database), 0
        with gzip.GzipFile("", "wb", 6, out, mtime=0) as packed:
            packed.write(_encode([_Header("stakebook backup", VERSION, schema.REVISION)]))
            for kind, table in _TABLES.items():
                query = sa.select(table).execution_options(yield_per=_PAGE)
                with connection.execute(query) as result:
                    for page in result.mappings().partitions():
                        packed.write(_encode([kind(**row) for row in page]))
                        count += len(page)
            packed.write(_encode([_End(count, audit.hash)]))
    return Contents(count, audit.seq, audit.hash)


def restore(
    database: Database, source: BinaryIO, before_commit: Callable[[Database], None] = lambda _: None
) -> Contents:
    """All of it or nothing. Data that was synced or imported here stays, unless the backup has its key."""
    with database.lock(), database.writing() as connection, _unpacked(source) as lines:
        _check_header(next(lines, b""))
        if entries := head(database)[0]:
            raise BadInput(
                f"This database has a ledger already, of {entries:,} entries. Restore to a new one."
            )
        count, end = _load(connection, map(_decode, lines))
        # Reading past the end is what makes gzip test its checksum.
        if end is None or next(lines, None) is not None or end.rows != count:
            raise _damaged("its rows are not the ones that it ends by counting")
        audit = verify_stored(database)
        if audit.hash != end.head:
            raise _damaged("its ledger does not end at the head that it names")
        before_commit(database)
    return Contents(count, audit.seq, audit.hash)


def _load(connection: sa.Connection, rows: Iterator[Struct]) -> tuple[int, _End | None]:
    page: list[Struct] = []
    for count, row in enumerate(rows):
        if page and (len(page) == _PAGE or type(row) is not type(page[0])):
            _store(connection, _TABLES[type(page[0])], [msgspec.structs.asdict(each) for each in page])
            page.clear()
        if isinstance(row, _End):
            return count, row
        page.append(row)
    return 0, None


def _store(connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]]) -> None:
    try:
        # Making a whole number of 1e999990 takes minutes.
        if any(
            isinstance(cell, Decimal) and cell.adjusted() > _DIGITS for row in rows for cell in row.values()
        ):
            raise OverflowError
        if table is schema.ledger:  # Its triggers refuse even an upsert that updates nothing.
            connection.execute(table.insert(), rows)
        else:
            schema.upsert(connection, table, rows)
    except sa.exc.OperationalError:
        raise
    except (sa.exc.StatementError, ArithmeticError):
        # gzip tests its checksum only at the end, so a spoiled row gets this far.
        raise _damaged(f"a row of its {table.name} table is repeated or out of range") from None


def _check_header(line: bytes) -> None:
    try:
        header = msgspec.json.decode(line, type=_Header)
    except (ValueError, RecursionError):
        raise _damaged("it does not begin as one does") from None
    if header.version > VERSION or header.schema > schema.REVISION:
        raise BadInput("The backup is from a newer release. Upgrade Stakebook. Nothing was restored.")


@contextmanager
def _unpacked(source: BinaryIO) -> Iterator[Iterator[bytes]]:
    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as packed:
            yield iter(partial(packed.readline, MAX_LINE), b"")
    except EOFError:
        raise _damaged("it is cut short") from None
    except RecursionError:
        raise _damaged("a line is nested too deeply") from None
    except (OSError, zlib.error, msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _damaged(str(error)[:200]) from None


def _damaged(fault: str) -> BadInput:
    return BadInput(f"That is not a whole backup from `trader ledger backup`: {fault}. Nothing was restored.")
