"""Enters each reason for skipping a bet once. Prices flip a bet between reasons all day."""

from collections.abc import Mapping
from datetime import date, timedelta

from msgspec import Struct

from db.ledger import Ledger
from db.state import Document
from markets.skips import Reason, Skip
from strategy.accounting import entries
from strategy.rule.entry_writer import EntryWriter
from strategy.rule.opportunity import Opportunity
from strategy.rule.signal import Decision
from trader.execution.executor import Executor
from trader.risk.privacy import PRIVATE_REASONS
from wire.clock import eastern_day

_REMEMBERED = timedelta(days=2)
"""After a bet was last skipped, so that a feed that comes and goes adds nothing."""
_MOST_UNLINKED = 300
"""Their names are a feed's to invent. More than this in those days is junk, and is kept out of the ledger."""


class _Entered(Struct, array_like=True):
    day: date
    unlinked: bool
    reasons: dict[str, list[Reason]] = {}
    """By portfolio key; under "" where they hold for all."""


_ENTERED = Document("skips", dict[str, _Entered])


def record_skips(
    ledger: Ledger,
    writer: EntryWriter,
    unlinked: Mapping[str, Skip],
    opportunities: Mapping[str, Opportunity],
    decisions: Mapping[Executor, Mapping[str, Decision]],
) -> None:
    today = eastern_day(writer.clock.now())
    stored = _ENTERED.get(ledger.database) or {}
    entered = {key: bet for key, bet in stored.items() if abs(today - bet.day) <= _REMEMBERED}
    ledger.keep(_ENTERED, entered)

    def is_new(key: str, portfolio: str, reason: Reason) -> bool:
        bet = entered.setdefault(key, _Entered(today, key not in opportunities))
        bet.day = today
        reasons = bet.reasons.setdefault(portfolio, [])
        if reason in reasons:
            return False
        reasons.append(reason)
        return True

    if len(unlinked.keys() | {key for key, bet in entered.items() if bet.unlinked}) <= _MOST_UNLINKED:
        for key, skip in unlinked.items():
            if is_new(key, "", skip.reason):
                writer.record(entries.SkipEntry(bet=key, portfolio=None, reason=skip.reason.value))
    for key, opportunity in opportunities.items():
        if opportunity.skip and is_new(key, "", opportunity.skip):
            writer.record(
                entries.SkipEntry(bet=key, portfolio=None, reason=opportunity.skip.value), opportunity.family
            )
    for executor, made in decisions.items():
        for key, decision in made.items():
            if decision.reason in PRIVATE_REASONS:
                continue
            if decision.reason and not opportunities[key].skip and is_new(key, executor.key, decision.reason):
                reason = decision.reason.value
                passed = entries.SkipEntry(
                    bet=key, portfolio=executor.name, reason=reason, edge=decision.edge
                )
                executor.writer.record(passed, opportunities[key].family)
