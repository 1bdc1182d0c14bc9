"""Enters each reason for skipping a bet once. Prices flip a bet between reasons all day."""

from collections.abc import Mapping
from datetime import date, timedelta

from msgspec import Struct

from db.ledger import Ledger
from db.state import Document
from markets.skips import Reason, Skip
from strategy import entries
from strategy.offer import Offer
from strategy.signal import Decision
from trader.desk import Desk, Scribe
from trader.privacy import PRIVATE_REASONS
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
    scribe: Scribe,
    unlinked: Mapping[str, Skip],
    offers: Mapping[str, Offer],
    decisions: Mapping[Desk, Mapping[str, Decision]],
) -> None:
    today = eastern_day(scribe.clock.now())
    stored = _ENTERED.get(ledger.database) or {}
    entered = {key: bet for key, bet in stored.items() if abs(today - bet.day) <= _REMEMBERED}
    ledger.keep(_ENTERED, entered)

    def is_new(key: str, portfolio: str, reason: Reason) -> bool:
        bet = entered.setdefault(key, _Entered(today, key not in offers))
        bet.day = today
        reasons = bet.reasons.setdefault(portfolio, [])
        if reason in reasons:
            return False
        reasons.append(reason)
        return True

    if len(unlinked.keys() | {key for key, bet in entered.items() if bet.unlinked}) <= _MOST_UNLINKED:
        for key, skip in unlinked.items():
            if is_new(key, "", skip.reason):
                scribe.record(entries.Pass(bet=key, portfolio=None, reason=skip.reason.value))
    for key, offer in offers.items():
        if offer.skip and is_new(key, "", offer.skip):
            scribe.record(entries.Pass(bet=key, portfolio=None, reason=offer.skip.value), offer.family)
    for desk, made in decisions.items():
        for key, decision in made.items():
            if decision.reason in PRIVATE_REASONS:
                continue
            if decision.reason and not offers[key].skip and is_new(key, desk.key, decision.reason):
                reason = decision.reason.value
                passed = entries.Pass(bet=key, portfolio=desk.name, reason=reason, edge=decision.edge)
                desk.scribe.record(passed, offers[key].family)
