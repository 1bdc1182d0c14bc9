"""Writes ledger entries under the fingerprint of the rule in force."""

from dataclasses import dataclass, field
from datetime import datetime

from strategy.accounting.entries import Mode
from strategy.accounting.journal import E, Journal
from strategy.rule.config import RuleConfig
from wire.clock import Clock


@dataclass
class EntryWriter:
    """Records entries with their time, mode and fingerprint."""

    journal: Journal
    clock: Clock
    mode: Mode
    rule: RuleConfig
    fingerprints: dict[str, str] = field(default_factory=dict)
    """By family. An entry of no family has the fingerprint of the rule alone."""

    def record(self, entry: E, family: str = "", *, at: datetime | None = None, under: str = "") -> E:
        if not under and family not in self.fingerprints:
            self.fingerprints[family] = self.rule.fingerprint()
        return self.journal.record(
            entry, at or self.clock.now(), self.mode, under or self.fingerprints[family]
        )
