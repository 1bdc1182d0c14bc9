"""Halts. An operator's stops every portfolio; the others stop real money, and paper goes on."""

from collections.abc import Mapping
from datetime import datetime

from msgspec import Struct

from db.database import Database
from db.ledger import Ledger
from db.state import Document
from markets.money import ZERO, Count, Dollars, dollars
from strategy.accounting import entries
from strategy.accounting.entries import HaltReason
from strategy.rule.entry_writer import EntryWriter

WORDS = {
    HaltReason.OPERATOR: "the operator gave the halt command",
    HaltReason.SETTING: "TRADER_HALT is true",
    HaltReason.BRAKE: "equity has fallen too far below its peak",
    HaltReason.STRANGE_ORDER: "the account has a Stakebook order that this ledger did not place",
    HaltReason.POSITION_MISMATCH: "a position differs from the exchange's",
}
OF_PAPER_TOO = (HaltReason.OPERATOR, HaltReason.SETTING)
ORDERS_NAMED = 3


class Halt(Struct):
    id: int
    reason: HaltReason
    at: datetime
    orders: dict[str, str] = {}
    """Private: strange orders' tickers, by client id."""
    differences: dict[str, Count] = {}
    """Private: the exchange's count less ours, by ticker."""
    inherited_loss: Dollars = ZERO
    """Private: what another ledger's bets add to the drawdown."""

    def explain(self) -> str:
        """For the operator's eyes only."""
        where = [f"{client_id} in {ticker}" for client_id, ticker in self.orders.items()][-ORDERS_NAMED:]
        if len(self.orders) > ORDERS_NAMED:
            where.append(f"{len(self.orders) - ORDERS_NAMED} more")
        if self.inherited_loss:
            where.append(
                f"another ledger's bets are about {dollars(self.inherited_loss)} down from their best, "
                "which counts toward the brake but has not been taken off TRADER_BANKROLL"
            )
        where += [
            f"{ticker}: the exchange shows {count:+} YES against ours"
            for ticker, count in self.differences.items()
        ]
        cure = f"set TRADER_RESUME={self.id} or run `trader resume`"
        if self.reason is HaltReason.SETTING:
            cure = "set it to false"
        elif self.reason is HaltReason.STRANGE_ORDER:
            cure = f"stop any other deployment, then {cure}, which cancels those that rest"
        found = f" ({'; '.join(where)})" if where else ""
        return f"Halt {self.id}: {WORDS[self.reason]}{found}. To trade again, {cure}."


ACTIVE = Document("halts", list[Halt])
REQUESTED = Document("halts/requested", bool)
"""Set without the lock, so that it stops a tick that is already running."""


def halt_reasons(database: Database, by_setting: bool = False) -> list[HaltReason]:
    """Of the halts in force, and of those that have been asked for and that no tick has entered yet."""
    reasons = [halt.reason for halt in ACTIVE.get(database) or ()]
    if REQUESTED.get(database):
        reasons.append(HaltReason.OPERATOR)
    if by_setting:
        reasons.append(HaltReason.SETTING)
    return list(dict.fromkeys(reasons))


class Halts:
    def __init__(self, ledger: Ledger, writer: EntryWriter) -> None:
        self._ledger = ledger
        self._writer = writer
        self.active = ACTIVE.get(ledger.database) or []

    def stop_paper(self) -> bool:
        by_operator = any(halt.reason in OF_PAPER_TOO for halt in self.active)
        return by_operator or bool(REQUESTED.get(self._ledger.database))

    def stop_money(self) -> bool:
        return bool(self.active) or self.stop_paper()

    def halt(
        self,
        reason: HaltReason,
        orders: Mapping[str, str] | None = None,
        differences: Mapping[str, Count] | None = None,
    ) -> None:
        """There is one halt for each reason. Later findings are added to it."""
        halt = next((halt for halt in self.active if halt.reason is reason), None)
        if halt is None:
            halt_id = entries.halt_id(self._ledger.hash)
            entry = entries.Halt(id=halt_id, reason=reason)
            self.active.append(halt := Halt(halt_id, reason, self._writer.record(entry).at))
        halt.orders |= orders or {}
        halt.differences = dict(differences or {})
        self._ledger.keep(ACTIVE, self.active)

    def note_differences(self, differences: Mapping[str, Count]) -> None:
        """Resuming accepts the differences that stand then, not ones that have since gone."""
        if differences or any(halt.reason is HaltReason.POSITION_MISMATCH for halt in self.active):
            self.halt(HaltReason.POSITION_MISMATCH, differences=differences)

    def note_inherited_loss(self, loss: Dollars) -> None:
        for halt in self.active:
            if halt.reason in (HaltReason.STRANGE_ORDER, HaltReason.BRAKE):
                halt.inherited_loss = loss
                self._ledger.keep(ACTIVE, self.active)

    def clear(self, halt: Halt) -> entries.Resume:
        entry = entries.Resume(
            halt=halt.id,
            reason=halt.reason,
            portfolio=self._writer.rule.live_portfolio if halt.reason is HaltReason.BRAKE else None,
            orders=len(halt.orders),
        )
        resumed = self._writer.record(entry)
        self.active.remove(halt)
        self._ledger.keep(ACTIVE, self.active)
        if halt.reason is HaltReason.OPERATOR:
            self._ledger.keep(REQUESTED, False)
        return resumed
