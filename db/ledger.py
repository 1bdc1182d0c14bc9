"""The ledger in the database: entries, and the portfolio tables written in the same transaction."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, TypeVar, cast

import sqlalchemy as sa

from db import chain, schema
from db.audit import StoredPositions, check_entry_row, check_portfolios
from db.database import Database, DatabaseTrouble
from db.rows import decode_portfolio, decode_position, entry_row, portfolio_row, position_row
from db.state import Document
from strategy.accounting.entries import Entry, PositionEntry, kind
from strategy.accounting.journal import E, Journal
from strategy.accounting.portfolio import Portfolio
from strategy.accounting.position import Position
from wire.batches import batches

T = TypeVar("T")

_LEDGER, _POSITIONS, _RECEIPTS = schema.ledger, schema.positions, schema.receipts
_HEAD = sa.select(_LEDGER.c.seq, _LEDGER.c.hash).order_by(_LEDGER.c.seq.desc()).limit(1)
_PORTFOLIOS = sa.select(schema.portfolios).order_by(schema.portfolios.c.key)
_CURRENT = sa.select(_POSITIONS.c.portfolio, _POSITIONS.c.body).where(_POSITIONS.c.current == sa.true())
_FIND = sa.select(_RECEIPTS).where(_RECEIPTS.c.key.in_(sa.bindparam("keys", expanding=True)))
_FILED = sa.select(_RECEIPTS.c.key).where(_RECEIPTS.c.seq == sa.bindparam("seq"))
_APPEND = _LEDGER.insert()

_WRITTEN_TO = Document("ledger/head", int)


class Ledger(Journal):
    """Record only while holding the lock. Should two writers meet, the second to take a `seq` fails."""

    def __init__(self, database: Database) -> None:
        super().__init__()
        self.database = database
        with database.reading():
            self.seq, self.hash = head(database)
            self.portfolios = load_portfolios(database)
            if (_WRITTEN_TO.get(database) or 0) != self.seq:
                raise chain.BrokenLedger(self.seq + 1, "entries were removed from its end, or added by hand")
        self._stored = dict(self.portfolios)
        self._rows: list[dict[str, Any]] = []
        self._changed: dict[int, tuple[str, Position]] = {}
        self._documents: dict[str, tuple[Document[Any], Any]] = {}
        self._failed = False

    def append(self, entry: Entry) -> None:
        """Raises `InvalidEntry`, and changes nothing, if `verify` would refuse it."""
        body = chain.admit(entry, self.portfolios)
        super().append(entry)
        self.hash = chain.digest(body)
        self._rows.append(entry_row(entry, self.hash, body.decode()))
        # A position may change and be dropped between two commits, so note each as it changes.
        if isinstance(entry, PositionEntry):
            key = entry.mode.key(entry.portfolio)
            self._changed[entry.position] = key, self.portfolios[key].positions[entry.position]

    def keep(self, document: Document[T], value: T) -> None:
        """Store `value`, as it then stands, in the next commit."""
        self._documents[document.key] = document, value

    def commit(self) -> None:
        if self._failed:
            raise DatabaseTrouble("The database failed earlier in this tick")
        if not (self._rows or self._documents or self._receipts):
            return
        self._failed = True
        with self.database.writing() as connection:
            if self._rows:
                connection.execute(_APPEND, self._rows)
                _WRITTEN_TO.put(self.database, self.seq)
                self._store_portfolios(connection)
            schema.upsert(
                connection, _RECEIPTS, [{"key": key, "seq": seq} for key, seq in self._receipts.items()]
            )
            for document, value in self._documents.values():
                document.put(self.database, value)
        self._failed = False
        self._stored = dict(self.portfolios)
        self._rows.clear()
        self._documents.clear()
        self._receipts.clear()
        self._filed.clear()
        self._changed.clear()
        self.entries.clear()

    def find(self, receipts: Collection[str]) -> dict[str, int]:
        found = super().find(receipts)
        for keys in batches(receipts, 1000):
            with self.database.reading() as connection:
                found.update(connection.execute(_FIND, {"keys": keys}).all())
        return found

    def receipts(self, seq: int) -> list[str]:
        with self.database.reading() as connection:
            return [*super().receipts(seq), *connection.scalars(_FILED, {"seq": seq})]

    def _store_portfolios(self, connection: sa.Connection) -> None:
        changed = [now for key, now in self.portfolios.items() if now is not self._stored.get(key)]
        positions = dict(self._changed)
        for portfolio in changed:
            if stored := self._stored.get(portfolio.key):
                for gone in stored.positions.keys() - portfolio.positions.keys():
                    positions.setdefault(gone, (portfolio.key, stored.positions[gone]))
        rows = [
            position_row(key, position, position.id in self.portfolios[key].positions, self.seq)
            for key, position in positions.values()
        ]
        schema.upsert(connection, _POSITIONS, rows)
        schema.upsert(connection, schema.portfolios, [portfolio_row(each) for each in changed])


def head(database: Database) -> tuple[int, str]:
    with database.reading() as connection:
        last = connection.execute(_HEAD).first()
    return (last.seq, last.hash) if last else (0, chain.GENESIS)


def hash_of(database: Database, seq: int) -> str | None:
    with database.reading() as connection:
        found: str | None = connection.scalar(sa.select(_LEDGER.c.hash).where(_LEDGER.c.seq == seq))
    return found


def load_portfolios(database: Database) -> dict[str, Portfolio]:
    with database.reading() as connection:
        portfolios = {key: decode_portfolio(body) for key, body in connection.execute(_PORTFOLIOS)}
        current = [(key, decode_position(body)) for key, body in connection.execute(_CURRENT).all()]
    for key, position in sorted(current, key=lambda pair: pair[1].id):
        portfolios[key].positions[position.id] = position
    return portfolios


def stored_chain(database: Database) -> Iterator[tuple[str, str]]:
    """Each entry's hash and body, up to the present head."""
    query = sa.select(_LEDGER.c.seq, _LEDGER.c.hash, _LEDGER.c.body)
    query = query.where(_LEDGER.c.seq <= head(database)[0])
    return ((claimed, body) for _, claimed, body in database.stream(query, _LEDGER.c.seq))


def read_entries(database: Database, *kinds: type[E], after: int = 0) -> Iterator[E]:
    """The entries of those kinds, in order."""
    query = sa.select(_LEDGER.c.seq, _LEDGER.c.body)
    query = query.where(_LEDGER.c.kind.in_([kind(each) for each in kinds]), _LEDGER.c.seq > after)
    return (cast(E, chain.decode(body)) for _, body in database.stream(query, _LEDGER.c.seq))


def entries_about(database: Database, bet: str) -> list[Entry]:
    """Every portfolio's, in order."""
    query = sa.select(_LEDGER.c.body).where(_LEDGER.c.bet == bet).order_by(_LEDGER.c.seq)
    with database.reading() as connection:
        return [chain.decode(body) for body in connection.scalars(query)]


def verify_stored(database: Database, witnesses: Mapping[int, str] | None = None) -> chain.Audit:
    """Check the chain, and the tables made from it. It sees one moment, so ticks may go on meanwhile."""
    audit, columns = chain.Audit(witnesses or {}), _LEDGER.c.keys()
    with database.reading() as connection:
        positions = StoredPositions(connection, audit)
        for values in database.stream(sa.select(_LEDGER), _LEDGER.c.seq):
            row = dict(zip(columns, values, strict=True))
            entry = audit.add(row["hash"], str(row["body"]).encode())
            check_entry_row(row, entry)
            if isinstance(entry, PositionEntry):
                positions.follow(entry)
        audit.finish()
        _check_length(database, audit.seq)
        positions.finish()
        check_portfolios(connection, audit)
    return audit


def checked_document(database: Database, document: Document[T], seq: int) -> T | None:
    """For a check of the ledger whose head is `seq`, which a document that cannot be read must fail."""
    try:
        return document.get(database)
    except (ValueError, TypeError, RecursionError):
        raise chain.BrokenLedger(seq, f"the stored `{document.key}` cannot be read") from None


def _check_length(database: Database, seq: int) -> None:
    written_to = checked_document(database, _WRITTEN_TO, seq) or 0
    if written_to != seq:
        fault = "it is missing" if written_to > seq else "it was added by hand"
        raise chain.BrokenLedger(min(written_to, seq) + 1, f"{fault}; the ledger had {written_to} entries")
