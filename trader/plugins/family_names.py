"""The names of families: those that a user's model may take, and those that the protocol may use."""

import difflib
from collections.abc import Collection

from strategy.rule.config import NAME, RESERVED, RuleConfig, shipped_portfolios
from trader.plugins.registry import family_names
from wire.errors import BadInput

PAPER_ONLY = "futures"


def name_flaw(name: str) -> str | None:
    """Why a user's model cannot have this name, which its family and its portfolio would take."""
    if not NAME.fullmatch(name):
        return "a model's name is up to 32 small letters, digits, - and _, and starts with a letter"
    if name in (*family_names(), *shipped_portfolios(), *RESERVED):
        return f"a model cannot be named {name}, which Stakebook uses"
    return None


def check_families(rule: RuleConfig, running: Collection[str]) -> None:
    """Raises if the protocol names a family that does not exist, or one that real money cannot trade."""
    known = [*dict.fromkeys([*running, *family_names()])]
    named = {f"portfolios.{name}.families": config.families or () for name, config in rule.portfolios.items()}
    for key, families in {"live_families": rule.live_families, **named}.items():
        for family in families:
            if family not in known:
                near = difflib.get_close_matches(family.lower(), known, 1)
                hint = f"Did you mean {near[0]}?" if near else f"They are: {', '.join(known)}."
                raise BadInput(f"TRADER_PROTOCOL: {key} names {family!r}, which is not a family. {hint}")
    for family in rule.live_families:
        if family == PAPER_ONLY:
            raise BadInput(f"TRADER_PROTOCOL: live_families names {family}, which trades only on paper.")
        if family not in running:
            raise BadInput(f"TRADER_PROTOCOL: live_families names {family}, which TRADER_SPORTS leaves out.")
