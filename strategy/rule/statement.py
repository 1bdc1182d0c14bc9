"""The rule that real money follows, in words."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from markets.money import Dollars, dollars
from strategy.rule.fingerprints import portfolio_terms

_CAPS = {
    "game_cap": "on one game",
    "day_cap": "placed in one day",
    "date_cap": "on the games of one date",
    "open_cap": "open at once",
}


def state_live_rule(rules: Mapping[str, Any], bankroll: Dollars) -> str:
    """`rules` are as the ledger records them, so an earlier release's may lack a cap."""
    name = rules["live_portfolio"]
    terms = portfolio_terms(rules, name)
    edge = f"at least {_points(terms['min_edge'])} of edge after fees"
    if terms.get("weights"):
        edge += ", judged on the market's price moved toward the model's"
    if terms.get("entry") == "post":
        edge += ", on post-only bids"
    if "families" in terms:
        edge += f", in {' and '.join(terms['families']) or 'no family'} only"
    said = f"Portfolio {name} needs {edge}, {_window(terms)}. {state_live_caps(rules, bankroll)}"
    said += f" It bets {terms['kelly_fraction']} of the Kelly stake."
    if named := terms.get("live_families"):
        said += f" By live_families it trades {' and '.join(named)} even while unproven."
    return said


def state_live_caps(rules: Mapping[str, Any], bankroll: Dollars) -> str:
    terms = portfolio_terms(rules, rules["live_portfolio"])
    caps = [f"{dollars(Decimal(terms[cap]) * bankroll)} {on}" for cap, on in _CAPS.items() if cap in terms]
    if "max_bet" in terms:
        caps.insert(0, f"{dollars(Decimal(terms['max_bet']))} on one bet")
    return f"On a bankroll of {dollars(bankroll)} its caps are {', '.join(caps[:-1])} and {caps[-1]}."


def _points(edge: str) -> str:
    points = Decimal(edge).scaleb(2).normalize()
    return f"{points:f} point" + ("" if points == 1 else "s")


def _window(terms: Mapping[str, Any]) -> str:
    opens = float(terms["opens_minutes"])
    first = "listing" if opens == float("inf") else f"{opens:g} minutes"
    return f"from {first} until {float(terms['closes_minutes']):g} minutes before the start"
