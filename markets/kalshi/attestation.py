"""The account's location attestation. Once it lapses, Kalshi refuses sports orders but still serves reads."""

from datetime import datetime, timedelta

NOTICE = timedelta(days=7)
RENEW = "sign in to Kalshi from a place where it lets you trade, and confirm your location for API keys"


def has_lapsed(until: datetime | None, now: datetime) -> bool:
    return until is not None and until <= now


def reminder(until: datetime | None, now: datetime) -> str | None:
    """From a week before it lapses. The words change only then, so that an alert is not repeated."""
    if until is None or until - now > NOTICE:
        return None
    when = f"{until:%Y-%m-%d at %H:%M} UTC"
    if has_lapsed(until, now):
        return f"The account's location attestation lapsed on {when}, so Kalshi refuses its orders: {RENEW}."
    return f"The account's location attestation lapses on {when}, and orders stop then. To renew it, {RENEW}."
