"""All that has been settled and graded, kept up to date by reading only what is new."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar, cast

import numpy as np
import sqlalchemy as sa

from db import chain, schema
from db.database import Database
from db.ledger import hash_of, head, load_portfolios, read_entries
from strategy.accounting import entries
from strategy.accounting.portfolio import Portfolio
from trader.reporting.bets import positions_by_id, rule_names
from trader.reporting.realised import disposals, has_realised
from trader.reporting.rows import GAIN, MARK, MILLION, RESULT, Rows, mark_rows, result_row
from trader.reporting.status import in_order
from wire.batches import batches

T = TypeVar("T")

_POSITIONS = schema.positions
_BATCH = 1000


class SettledHistory:
    """For one thread at a time."""

    head: tuple[int, str]
    portfolios: dict[str, Portfolio]
    """By key, real money first."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._forget()

    def results(self, portfolio: str) -> Rows:
        """Its positions that have realised something, in the order that they settled."""
        return self._results.get(portfolio, np.empty(0, RESULT))

    def gains(self, portfolio: str) -> Rows:
        return self._gains.get(portfolio, np.empty(0, GAIN))

    def rules(self, portfolio: str) -> list[str]:
        """The portfolios whose rules it has followed, oldest first. Only an exchange account has several."""
        return list(dict.fromkeys([*self._rules[portfolio], self.portfolios[portfolio].name]))

    def marks(self, family: str) -> Rows:
        return self._marks.get(family, np.empty(0, MARK))

    def memo(self, name: Hashable, rows: Rows, compute: Callable[[], T]) -> T:
        """What `compute` gave for this name, for as long as `rows` stay the same."""
        before, kept = self._memos.get(name, (None, None))
        same = before is rows or (before is not None and before.tobytes() == rows.tobytes())
        value = cast(T, kept) if same else compute()
        self._memos[name] = rows, value
        return value

    def catch_up(self) -> "SettledHistory":
        with self.database.reading() as connection:
            now = head(self.database)
            if now == self.head:
                return self
            seq, digest = self.head
            if hash_of(self.database, seq) != digest:  # Another ledger has been restored in its place.
                self._forget()
            try:
                self.portfolios = {p.key: p for p in in_order(load_portfolios(self.database).values())}
                self._read_positions(connection)
                self._read_grades()
                self._read_events()
            except BaseException:
                self._forget()
                raise
            self.head = now
        return self

    def _forget(self) -> None:
        self.head = 0, chain.GENESIS
        self.portfolios = {}
        self.deposits: list[entries.Deposit] = []
        self.protocols: list[entries.Adoption] = []
        self.verdicts: list[entries.Verdict] = []
        self.regrades: dict[int, int] = {}
        """The `seq` of a grade's latest regrade, by its own."""
        self._results: dict[str, Rows] = {}
        self._gains: dict[str, Rows] = {}
        self._rules: dict[str, dict[str, None]] = defaultdict(dict)
        self._marks: dict[str, Rows] = {}
        self._memos: dict[Hashable, tuple[Rows, Any]] = {}

    def _read_positions(self, connection: sa.Connection) -> None:
        changed = connection.scalars(sa.select(_POSITIONS.c.id).where(_POSITIONS.c.changed > self.head[0]))
        ids = sorted(changed)
        results: dict[str, list[object]] = defaultdict(list)
        gains: dict[str, list[object]] = defaultdict(list)
        for batch in batches(positions_by_id(self.database, ids), _BATCH):
            for (portfolio, position), rule in zip(batch, rule_names(self.database, batch), strict=True):
                if position.bought:
                    self._rules[portfolio][rule] = None
                if has_realised(position):
                    results[portfolio].append(result_row(position, rule))
                    gains[portfolio] += [
                        (position.id, each.at.timestamp(), round(each.amounts.profit * MILLION))
                        for each in disposals(self.database, position)
                    ]
        _replace_rows(self._results, ids, results, RESULT)
        _replace_rows(self._gains, ids, gains, GAIN)

    def _read_grades(self) -> None:
        graded = defaultdict(list)
        for grade in read_entries(self.database, entries.Grade, after=self.head[0]):
            graded[grade.family].append(np.array(list(mark_rows(grade)), MARK).tobytes())
        for family, rows in graded.items():
            self._marks[family] = np.concatenate([self.marks(family), np.frombuffer(b"".join(rows), MARK)])
        for regrade in read_entries(self.database, entries.Regrade, after=self.head[0]):
            self.regrades[regrade.grade] = regrade.seq
            marks = self._marks[regrade.family] = self.marks(regrade.family).copy()
            marks["value"][marks["seq"] == regrade.grade] = [mark.value for mark in regrade.marks]

    def _read_events(self) -> None:
        self.deposits += read_entries(self.database, entries.Deposit, after=self.head[0])
        self.protocols += read_entries(self.database, entries.Adoption, after=self.head[0])
        self.verdicts += read_entries(self.database, entries.Verdict, after=self.head[0])


def _replace_rows(
    kept: dict[str, Rows], ids: Sequence[int], new: Mapping[str, Sequence[object]], dtype: np.dtype[Any]
) -> None:
    """An array that would come out the same is left as it is, which `memo` can see at no cost."""
    for portfolio in kept.keys() | new.keys():
        old = kept.get(portfolio, np.empty(0, dtype))
        rows = np.concatenate([old[~np.isin(old["id"], ids)], np.array(new.get(portfolio, []), dtype)])
        rows = rows[np.lexsort((rows["id"], rows["settled"]))]
        if rows.tobytes() != old.tobytes():
            kept[portfolio] = rows
