"""TRADER_NAMES: the clubs, spellings and Kalshi series that the operator adds to those that ship."""

import re
from collections import defaultdict
from pkgutil import resolve_name

from sports.spelling import tidy
from trader.plugins.registry import NAMES, OTHER_NAMES, load
from wire.errors import BadInput

_ENTRY = re.compile(r"(?P<scope>[A-Za-z][A-Za-z\d]{1,5})\s*:\s*(?P<given>[^=]+?)(\s*=\s*(?P<ours>[^=]+))?")


def add_names(setting: str) -> None:
    """Names are the same for the whole process. These replace any that were added before."""
    added: dict[str, dict[str, str]] = defaultdict(dict)
    try:
        for entry in filter(None, map(tidy, re.split(r"[;\n]", setting))):
            if not (parts := _ENTRY.fullmatch(entry)):
                raise ValueError(f"write {entry!r} like 'SP1: Atleti = Ath Madrid' or 'E0: Barnsley'")
            ours = parts["ours"] or parts["given"]
            if added[parts["scope"].upper()].setdefault(parts["given"], ours) != ours:
                raise ValueError(f"{parts['given']} is given two meanings")
        for scope in NAMES:
            load(NAMES, scope)(added.pop(scope, {}))
        resolve_name(OTHER_NAMES)(added)
    except ValueError as error:
        raise BadInput(f"TRADER_NAMES: {error}") from None
