"""Keeps the account's cash and the operator's own bets out of what is public."""

import secrets
from datetime import date
from decimal import Decimal

from msgspec import Struct

from markets.money import ONE, ZERO, Dollars
from markets.skips import Reason

PRIVATE_REASONS = (Reason.ACCOUNT, Reason.SHARD_UNFUNDED)
"""The operator is told which it was. The ledger has no skip for them, and the site says `withheld`."""


def public_reason(reason: Reason) -> Reason:
    return Reason.WITHHELD if reason in PRIVATE_REASONS else reason


def public_refusal(code: str) -> str:
    """That an order of a known size was refused for want of cash would bound the balance."""
    from markets.kalshi.refusals import Cause  # It brings in the HTTP client, which a replay never needs.

    return Cause.OTHER.value if code in (Cause.NO_CASH, Cause.SHARD_UNFUNDED) else code


class CashRounding(Struct):
    """Orders are public, so where they stop shows how much cash there was. It is only counted in steps."""

    first_short: date | None = None
    reserve: Decimal = ZERO
    """A secret share of a step. Without it, each further day of shortage would narrow the balance down."""

    def affords(self, cost: Dollars, free: Dollars, spent: Dollars, step: Dollars, today: date) -> bool:
        """`spent` is what today's orders have used, so that the rounding stays put as they are placed."""
        step = max(step, ONE)
        if self.first_short and self.first_short < today:
            free -= self.reserve * step
        enough = cost + spent <= max(ZERO, free + spent) // step * step
        if not enough and self.first_short is None:
            self.first_short = today
            self.reserve = Decimal(secrets.randbelow(1000)) / 1000
        return enough
