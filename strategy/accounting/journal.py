"""Entries in order, and the portfolios that they add up to. `db.ledger` stores them."""

from collections.abc import Collection
from datetime import datetime
from typing import TypeVar

from msgspec.structs import replace

from strategy.accounting import entries
from strategy.accounting.entries import Entry, Mode
from strategy.accounting.portfolio import Portfolio, apply

E = TypeVar("E", bound=Entry)


class Journal:
    def __init__(self) -> None:
        self.seq = 0
        self.hash = ""
        self.portfolios: dict[str, Portfolio] = {}
        self.entries: list[Entry] = []
        """Those that are not stored yet."""
        self._receipts: dict[str, int] = {}
        self._filed: dict[int, list[str]] = {}

    def record(self, entry: E, at: datetime, mode: Mode, protocol: str) -> E:
        entry = replace(entry, seq=self.seq + 1, prev=self.hash, at=at, mode=mode, protocol=protocol)
        self.append(entry)
        return entry

    def append(self, entry: Entry) -> None:
        apply_to_portfolios(self.portfolios, entry)
        self.seq += 1
        self.entries.append(entry)

    def commit(self) -> None:
        """Make all that is recorded outlast the process. A journal in memory has nothing to do."""

    def file(self, receipt: str, seq: int) -> None:
        """Privately tie one of the exchange's ids to an entry."""
        self._receipts[receipt] = seq
        self._filed.setdefault(seq, []).append(receipt)

    def find(self, receipts: Collection[str]) -> dict[str, int]:
        return {receipt: self._receipts[receipt] for receipt in receipts if receipt in self._receipts}

    def receipts(self, seq: int) -> list[str]:
        return self._filed.get(seq, [])


def apply_to_portfolios(portfolios: dict[str, Portfolio], entry: Entry) -> None:
    """Apply an entry to the portfolio that it belongs to, if it belongs to one."""
    if isinstance(entry, (entries.PositionEntry, entries.Deposit, entries.Resume)) and entry.portfolio:
        key = entry.mode.key(entry.portfolio)
        portfolios[key] = apply(
            portfolios.get(key) or Portfolio(mode=entry.mode, name=entry.portfolio), entry
        )
