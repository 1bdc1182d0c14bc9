"""Series that Kalshi has renamed. Our own name for one stays the name that it shipped under."""

import re
from collections.abc import Mapping

_SERIES = re.compile(r"[A-Z][A-Z\d-]+")
_OURS: dict[str, str] = {}


def rename(ours_by_kalshis: Mapping[str, str]) -> None:
    """In place of any earlier renaming."""
    renamed = {new.upper(): old.upper() for new, old in ours_by_kalshis.items()}
    for new, old in renamed.items():
        if new == old or not (_SERIES.fullmatch(new) and _SERIES.fullmatch(old)):
            raise ValueError(f"write {new} like 'KALSHI: KXEPLMATCH = KXEPLGAME', with the new series first")
    if len(set(renamed.values())) < len(renamed):
        raise ValueError("a Kalshi series is given two new names")
    _OURS.clear()
    _OURS.update(renamed)


def our_name(series: str) -> str:
    return _OURS.get(series, series)


def kalshi_name(series: str) -> str:
    return next((new for new, old in _OURS.items() if old == series), series)
