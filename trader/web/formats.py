"""How figures are written on a page."""

from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from msgspec.structs import asdict

from db import chain
from markets.money import dollars
from markets.skips import Reason
from strategy.accounting.entries import Block, Entry, Mode, Unblock, kind
from strategy.evaluation.scoring import brier
from trader.findings import counted
from trader.reporting.rows import Estimate
from wire.clock import EASTERN, eastern_day

Number = Decimal | float | None

NONE = "\N{EN DASH}"
MODES = {
    Mode.LIVE: ("Live", "Yes", "Real orders on Kalshi, with real money."),
    Mode.PAPER: ("Paper", "No. Paper", "Kalshi's real prices, but imagined fills. No money is at stake."),
    Mode.DEMO: ("Demo", "No. Demo exchange", "Orders on Kalshi's demo exchange, with play money."),
    Mode.SIMULATED: (
        "Simulated",
        "No. Simulated",
        "Generated games and prices: no money, and no evidence.",
    ),
    Mode.REPLAY: ("Replay", "No. A replay", "Past prices, played back. No money was at stake."),
}
"""Each one's label, its answer to "is this real money?", and what it means."""
_HEADINGS = {"btts": "Both teams to score", "first-half": "First half"}
"""For the bets whose names do not read as English."""


def money(amount: Decimal | None, signed: bool = False) -> str:
    return NONE if amount is None else _minus(dollars(amount, signed=signed and round(amount, 2) != 0))


def fee(amount: Decimal) -> str:
    """In dollars, to the hundredth of a cent that Kalshi charges."""
    return money(amount) if amount == round(amount, 2) else f"${amount:,.4f}"


def percent(share: Number, signed: bool = False) -> str:
    return NONE if share is None else figure(100 * share, 1, signed) + "%"


def points(share: Number) -> str:
    return NONE if share is None else figure(100 * share, 1, True)


def cents(price: Number) -> str:
    return NONE if price is None else plain(Decimal(f"{100 * price:.2f}")) + "¢"


def plain(number: Decimal) -> str:
    return _minus(f"{number.normalize():,f}")


def figure(number: Number, places: int = 4, signed: bool = False) -> str:
    return NONE if number is None else _minus(f"{number:{'+' * signed}z,.{places}f}")


def span(estimate: Estimate | None, scale: int = 100, places: int = 1) -> str:
    if estimate is None or estimate.low is None or estimate.high is None:
        return "too few for an interval"
    return " to ".join(figure(scale * end, places, True) for end in (estimate.low, estimate.high))


def tone(amount: Number) -> str:
    return "" if not amount else "up" if amount > 0 else "down"


def day(moment: date) -> str:
    local = eastern_day(moment) if isinstance(moment, datetime) else moment
    return f"{local.day} {local:%b %Y}"


def clock(moment: datetime) -> str:
    return f"{moment.astimezone(EASTERN):%H:%M %Z}"


def exact(moment: datetime) -> str:
    """As Kalshi's public trades give it."""
    return moment.astimezone(UTC).isoformat(" ").replace("+00:00", " UTC")


def words(code: str) -> str:
    try:
        return Reason(code).words
    except ValueError:
        return code.replace("_", " ")


def subject(entry: Entry) -> str:
    """Enough to tell it from its neighbours."""
    if isinstance(entry, (Block, Unblock)):
        return f"{entry.target.scope} · {entry.target.name}"
    has = asdict(entry).get
    if has("title"):
        about = [has("title"), named(has("bet", ""))]
    else:
        about = [has("ticker") or has("bet") or has("family")]
    return " · ".join(filter(None, (has("portfolio"), *about, has("reason"))))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def named(bet: str) -> str:
    return bet.rpartition("/")[2]


def policy(rule: Mapping[str, Any]) -> str:
    """What a portfolio buys, and how much."""
    least = 100 * Decimal(rule["min_edge"])
    bought = f"net edges of {plain(least)} point{'s' * (least != 1)} or more" if least else "any net edge"
    if rule.get("weights"):
        bought += " on the market's price moved toward the model's"
    if flat := rule.get("flat_stake"):
        return f"buys {bought}, at a flat {money(Decimal(flat))} with no caps"
    return f"buys {bought}, at {rule['kelly_fraction']} of the Kelly stake"


def _minus(text: str) -> str:
    return text.replace("-", "\N{MINUS SIGN}")


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        *(money, fee, percent, points, cents, plain, figure, span, tone, brier),
        *(day, clock, exact, words, kind, policy, named, subject, sentence, counted),
    )
} | {
    "decimal": Decimal,
    "when": lambda moment: f"{day(moment)}, {clock(moment)}",
    "as_entry": chain.decode,
    "as_text": lambda line: bytes(line).decode(),
    "heading": lambda name: _HEADINGS.get(name) or sentence(name),
    "grouped": "{:,}".format,
}
