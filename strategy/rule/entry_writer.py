"""Writes ledger entries under the fingerprint of the rule in force."""

from dataclasses import dataclass, field
from datetime import datetime

from strategy.accounting.entries import Adoption, Intent, Mode
from strategy.accounting.journal import E, Journal
from strategy.rule.config import RuleConfig
from strategy.rule.fingerprints import fingerprint, portfolio_fingerprint
from wire.clock import Clock


@dataclass
class EntryWriter:
    """Records entries with their time, mode and fingerprint."""

    journal: Journal
    clock: Clock
    mode: Mode
    rule: RuleConfig
    protocols: dict[str, Adoption] = field(default_factory=dict)
    """By family. An entry of no family has the fingerprint of the rule alone."""
    _of_portfolios: dict[tuple[str, str], str] = field(default_factory=dict, init=False)

    def protocol_for(self, family: str, model: str) -> Adoption:
        """Put it in force for this writer. The caller enters it, unless the ledger has it already."""
        rules = self.rule.for_family(family).rules
        adoption = Adoption(family=family, model=model, rules=rules, protocol=fingerprint(rules, model))
        self.protocols[family] = adoption
        return adoption

    def record(self, entry: E, family: str = "", *, at: datetime | None = None, under: str = "") -> E:
        protocol = under or self._fingerprint(entry, family)
        return self.journal.record(entry, at or self.clock.now(), self.mode, protocol)

    def order_fingerprint(self, portfolio: str, family: str) -> str:
        """What that portfolio's orders on that family are now entered under."""
        adoption = self._adoption(family)
        key = adoption.protocol, portfolio
        if key not in self._of_portfolios:
            self._of_portfolios[key] = portfolio_fingerprint(adoption.rules, portfolio, adoption.model)
        return self._of_portfolios[key]

    def _fingerprint(self, entry: E, family: str) -> str:
        if isinstance(entry, Intent):
            return self.order_fingerprint(entry.portfolio, family)
        return self._adoption(family).protocol

    def _adoption(self, family: str) -> Adoption:
        return self.protocols.get(family) or self.protocol_for(family, "")
