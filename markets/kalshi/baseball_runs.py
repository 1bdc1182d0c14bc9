"""Kalshi's ladders on a game's runs: `KXMLBTOTAL-...-9` is 9 or more, `KXMLBSPREAD-...-SEA2` by 2 or more."""

import re
from functools import cache

from markets.contract import Contract
from markets.kalshi.baseball import Terms
from markets.skips import Reason, Skip
from sports.baseball.clubs import TICKER_CODES
from sports.baseball.records import Fixture

TOTAL_SERIES, SPREAD_SERIES = "KXMLBTOTAL", "KXMLBSPREAD"
TOTAL, SPREAD = "total runs", "run line"

_RUNG = re.compile(r"([A-Z]*)([1-9]\d?)", re.ASCII)
"""A club, in a run line, and the fewest runs that pay."""


@cache
def over(runs: int) -> str:
    """The outcome of at least so many."""
    return f"over {runs - 1}.5 runs"


def under(runs: int) -> str:
    """The outcome of fewer."""
    return f"under {runs - 1}.5 runs"


def wins_by(club: str, runs: int) -> str:
    return f"{club} by {runs} or more"


def total_terms(contract: Contract, outcome: str, game: Fixture) -> Terms | Skip:
    rung = _RUNG.fullmatch(outcome)
    if not rung or rung[1]:
        return Skip(Reason.UNKNOWN_TICKER, contract.ticker)
    runs = int(rung[2])
    return _disagreement(contract, runs) or Terms(TOTAL, over(runs), under(runs))


def spread_terms(contract: Contract, outcome: str, game: Fixture) -> Terms | Skip:
    """Both clubs' lines are one ladder."""
    rung = _RUNG.fullmatch(outcome)
    if not rung or not rung[1]:
        return Skip(Reason.UNKNOWN_TICKER, contract.ticker)
    club, runs = TICKER_CODES.get(rung[1]), int(rung[2])
    if club is None or club not in (game.away, game.home):
        return Skip(Reason.UNKNOWN_CLUB, contract.ticker)
    other = game.home if club == game.away else game.away
    return _disagreement(contract, runs) or Terms(SPREAD, wins_by(club, runs), f"{other} +{runs - 1}.5 runs")


def _disagreement(contract: Contract, runs: int) -> Skip | None:
    if contract.strike_type == "greater" and contract.strike == runs - 0.5:
        return None
    return Skip(
        Reason.UNREADABLE_CONTRACT, f"{contract.ticker} has {contract.strike_type!r} {contract.strike}"
    )
