"""The fingerprints of a rule, made from what the ledger records so that anyone can check them."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

Rules = Mapping[str, Any]
"""As a `protocol` entry has them."""

_OF_NO_PORTFOLIO = ("portfolios", "live_portfolio", "live_families")


def fingerprint(rules: Rules, model: str) -> str:
    return hashlib.sha256((json.dumps(rules, sort_keys=True) + model).encode()).hexdigest()[:16]


def portfolio_terms(rules: Rules, portfolio: str) -> dict[str, Any]:
    """All that one portfolio trades by, and nothing that concerns only the others."""
    terms = {key: value for key, value in rules.items() if key not in _OF_NO_PORTFOLIO}
    terms |= rules["portfolios"][portfolio]
    if "promoted" in terms and "live_families" in rules:
        terms["live_families"] = rules["live_families"]
    return terms


def portfolio_fingerprint(rules: Rules, portfolio: str, model: str) -> str:
    """What a portfolio's orders are entered under."""
    return fingerprint(portfolio_terms(rules, portfolio), model)
