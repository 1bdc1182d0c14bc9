"""Compares every column that figures are read from with what the entries add up to."""

from collections.abc import Callable, Mapping
from typing import Any

import sqlalchemy as sa

from db import chain, schema
from db.chain import Audit, BrokenLedger
from db.rows import decode_portfolio, decode_position, entry_row, portfolio_row, position_row
from strategy.accounting.entries import Entry, PositionEntry
from strategy.accounting.position import Position
from wire.batches import batches

_LEDGER, _POSITIONS = schema.ledger, schema.positions
_AS_STORED = sa.select(sa.table(_POSITIONS.name, *map(sa.column, _POSITIONS.c.keys())))
"""Untyped: SQLite may hold 2 for `current`, which would be read as true but which no query would match."""
_BATCH = 500


def check_entry_row(row: Mapping[str, Any], entry: Entry) -> None:
    if row != (right := entry_row(entry, row["hash"], str(row["body"]))):
        raise BrokenLedger(entry.seq, f"its `{_differing(row, right)}` column was edited")


class StoredPositions:
    """Compares each position with its row once no entry can change it, and then forgets it."""

    def __init__(self, connection: sa.Connection, audit: Audit) -> None:
        self._connection, self._audit = connection, audit
        self._latest: dict[int, tuple[str, Position, int]] = {}
        """Each with its portfolio's key, and the last entry about it."""
        self._limit = _BATCH
        self._checked = 0
        self._head = connection.scalar(sa.select(sa.func.max(_LEDGER.c.seq)))

    def follow(self, entry: PositionEntry) -> None:
        key = entry.mode.key(entry.portfolio)
        self._latest[entry.position] = key, self._audit.portfolios[key].positions[entry.position], entry.seq
        if len(self._latest) > self._limit:
            self._compare([number for number in self._latest if not self._is_current(number)])
            self._limit = len(self._latest) + _BATCH

    def finish(self) -> None:
        self._compare(list(self._latest))
        if self._connection.scalar(sa.select(sa.func.count()).select_from(_POSITIONS)) != self._checked:
            raise BrokenLedger(self._audit.seq, "the positions table has a row that no entry accounts for")

    def _is_current(self, number: int) -> bool:
        return number in self._audit.portfolios[self._latest[number][0]].positions

    def _compare(self, numbers: list[int]) -> None:
        for batch in batches(numbers, _BATCH):
            found = self._connection.execute(_AS_STORED.where(sa.column("id").in_(batch)))
            rows = {row["id"]: dict(row) for row in found.mappings()}
            for number in batch:
                if fault := self._fault(number, rows.get(number)):
                    raise BrokenLedger(number, f"its row in the positions table {fault}")
                del self._latest[number]
        self._checked += len(numbers)

    def _fault(self, number: int, row: dict[str, Any] | None) -> str | None:
        if row is None:
            return "is missing"
        key, position, last = self._latest[number]
        # The site rereads only the rows that have changed since it last looked.
        if not (isinstance(row["changed"], int) and last <= row["changed"] <= self._head):
            return "has the wrong `changed`"
        right = position_row(key, position, self._is_current(number), row["changed"])
        if row["body"] != right["body"]:
            row["body"] = _rewritten(row["body"], decode_position)
        return None if row == right else f"has a `{_differing(row, right)}` that the entries do not add up to"


def check_portfolios(connection: sa.Connection, audit: Audit) -> None:
    stored = {
        key: _rewritten(body, decode_portfolio)
        for key, body in connection.execute(sa.select(schema.portfolios))
    }
    if stored != {key: portfolio_row(portfolio)["body"] for key, portfolio in audit.portfolios.items()}:
        raise BrokenLedger(audit.seq, "the portfolios table is not what the entries add up to")


def _rewritten(body: str, decode: Callable[[str], object]) -> str | None:
    """As this release would store it: an older one's row lacks the fields that were added since."""
    try:
        return chain.encode(decode(body)).decode()
    except (ValueError, TypeError, RecursionError):  # SQLite lets a column hold a value of any type.
        return None


def _differing(stored: Mapping[str, object], right: Mapping[str, object]) -> str:
    return next(column for column in right if stored[column] != right[column])
