"""Why Kalshi said no, and what the operator can do about it."""

from enum import StrEnum

from pydantic import ValidationError

from markets.kalshi.attestation import RENEW
from markets.kalshi.replies import Part
from wire.errors import Refused

FUND_SHARD = "move cash to it at kalshi.com/account/exchange-indexes"


class Cause(StrEnum):
    CLOCK_SKEW = "clock_skew"
    BAD_KEY = "bad_key"
    NO_PERMISSION = "no_permission"
    REGION_BLOCK = "region_block"
    ATTESTATION_LAPSED = "attestation_lapsed"
    LOCKED_KEY = "locked_key"
    ACCOUNT_BLOCKED = "account_blocked"
    MAINTENANCE = "maintenance"
    RATE_LIMITED = "rate_limited"
    RETIRED_ENDPOINT = "retired_endpoint"
    SHARD_UNFUNDED = "shard_unfunded"
    NO_CASH = "no_cash"
    MARKET_INACTIVE = "market_inactive"
    WOULD_CROSS = "would_cross"
    DUPLICATE = "duplicate_order"
    OTHER = "refused"


ADVICE = {
    Cause.CLOCK_SKEW: "this machine's clock is off; turn on time synchronisation (NTP)",
    Cause.BAD_KEY: "it does not accept the API key; check that KALSHI_API_KEY_ID and the private key are a"
    " pair, and that KALSHI_ENV names the exchange that issued them",
    Cause.NO_PERMISSION: "the API key lacks permission; make one that may read and trade",
    Cause.REGION_BLOCK: "it blocks this location or region; check that the account's location attestation"
    " is current, and that this machine is in a place where Kalshi lets you trade",
    Cause.ATTESTATION_LAPSED: f"the account's location attestation has lapsed; {RENEW}",
    Cause.LOCKED_KEY: "the API key is locked to one subaccount, and such a key may not ask for this",
    Cause.ACCOUNT_BLOCKED: "trading is blocked for this account; ask Kalshi's support why",
    Cause.MAINTENANCE: "it is paused or down for maintenance (Thursdays 03:00-05:00 US Eastern);"
    " a later tick will carry on",
    Cause.RATE_LIMITED: "its rate limit was reached; if that lasts, tick less often or stop other programs"
    " that share this key or address",
    Cause.RETIRED_ENDPOINT: "it has retired this endpoint; upgrade Stakebook",
    Cause.SHARD_UNFUNDED: f"this market's shard (3 for baseball) has never been funded; {FUND_SHARD}",
    Cause.NO_CASH: f"the balance on this market's shard (3 for baseball) is too low; {FUND_SHARD}",
    Cause.MARKET_INACTIVE: "the market is closed or halted",
    Cause.WOULD_CROSS: "the price moved, and this post-only bid would have taken an offer",
    Cause.DUPLICATE: "it already has an order with this id; the next tick will look for it",
}
# Matched anywhere in the error's words, since two of Kalshi's four error shapes have no code.
BY_WORDS = {
    "header_timestamp": Cause.CLOCK_SKEW,
    "subaccount_is_restricted": Cause.LOCKED_KEY,
    "restricted_to_a_single_sub": Cause.LOCKED_KEY,
    "permission_denied": Cause.NO_PERMISSION,
    "trading_blocked": Cause.ACCOUNT_BLOCKED,
    "is_paused": Cause.MAINTENANCE,
    "insufficient_shard_balance": Cause.SHARD_UNFUNDED,
    "insufficient_balance": Cause.NO_CASH,
    "market_inactive": Cause.MARKET_INACTIVE,
    "market_closed": Cause.MARKET_INACTIVE,
    "post_only_cross": Cause.WOULD_CROSS,
    "already_exists": Cause.DUPLICATE,
}
BY_STATUS = {
    401: Cause.BAD_KEY,
    403: Cause.REGION_BLOCK,
    410: Cause.RETIRED_ENDPOINT,
    429: Cause.RATE_LIMITED,
    503: Cause.MAINTENANCE,
}


class _ErrorBody(Part):
    error: "_ErrorBody | str | None" = None
    code: str | None = None
    message: str | None = None
    details: str | None = None
    msg: str | None = None

    def __str__(self) -> str:
        parts = self.error, self.code, self.message, self.details, self.msg
        return ": ".join(str(part) for part in parts if part)


def error_text(body: bytes) -> str:
    """The words of an error body in any of Kalshi's shapes, or nothing if it is not one."""
    try:
        return str(_ErrorBody.model_validate_json(body))
    except ValidationError:
        return ""


class Refusal(Refused):
    """Its `code` is its cause."""

    def __init__(self, path: str, status: int, body: bytes, cause: Cause | None = None) -> None:
        """`cause` is for one that the reply does not show."""
        words = error_text(body)
        plain = words.lower().replace(" ", "_")
        named = (cause for word, cause in BY_WORDS.items() if word in plain)
        self.cause = cause or next(named, BY_STATUS.get(status, Cause.OTHER))
        self.code = self.cause.value
        if self.cause in ADVICE:
            message = f"Kalshi refused {path} (HTTP {status}) because {ADVICE[self.cause]}"
        else:
            said = f", saying {words[:200]!r}" if words else ""
            message = f"Kalshi answered HTTP {status} to {path}{said}"
        super().__init__(message, status, body)
