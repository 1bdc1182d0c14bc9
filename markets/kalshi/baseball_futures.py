"""Kalshi's season futures: their series, and what each contract is a bet on."""

import math
import re

from markets.contract import Contract, Link
from markets.kalshi.series import our_name
from markets.skips import Reason, Skip
from sports.baseball.clubs import BY_ABBREVIATION, CLUBS, TICKER_CODES, Club

TITLE, PLAYOFFS = "World Series", "playoffs"

_TICKER = re.compile(r"(?P<year>\d\d)-(?P<outcome>[A-Z]+|T\d{1,3})", re.ASCII)


def season_id(year: int) -> str:
    return f"mlb-{year}"


def pennant(club: Club) -> str:
    return f"{club.league} pennant"


def division(club: Club) -> str:
    return f"{club.league} {club.division}"


def win_total(club: str) -> str:
    return f"{club} wins"


def at_least(club: str, wins: int) -> str:
    return f"{club} {wins} wins or more"


def _races(club: Club) -> dict[str, str]:
    """The bets that have this club as an outcome, by series."""
    return {
        "KXMLB": TITLE,
        "KXMLBPLAYOFFS": PLAYOFFS,
        f"KXMLB{club.league}": pennant(club),
        f"KXMLB{club.league}{club.division[:4].upper()}": division(club),
    }


_WIN_TOTALS = {f"KXMLBWINS-{club.abbreviation}": club.abbreviation for club in CLUBS}
SERIES = (*dict.fromkeys(series for club in CLUBS for series in _races(club)), *_WIN_TOTALS)


def link_future(contract: Contract, year: int) -> Link | Skip:
    match = _TICKER.fullmatch(contract.ticker.removeprefix(f"{contract.series}-"))
    if not match:
        return Skip(Reason.UNKNOWN_TICKER, contract.ticker)
    if 2000 + int(match["year"]) != year:
        return Skip(Reason.NO_GAME, contract.ticker)
    if club := _WIN_TOTALS.get(our_name(contract.series)):
        if (wins := _wins_needed(contract)) is None:
            return Skip(Reason.UNKNOWN_TICKER, contract.ticker)
        return Link(
            game=season_id(year),
            bet=win_total(club),
            yes=at_least(club, wins),
            no=f"{club} under {wins} wins",
        )
    club = TICKER_CODES.get(match["outcome"])
    bet = _races(BY_ABBREVIATION[club]).get(our_name(contract.series)) if club else None
    if not (club and bet):
        return Skip(Reason.UNKNOWN_CLUB, contract.ticker)
    return Link(game=season_id(year), bet=bet, yes=club, no=f"not {club}")


def _wins_needed(contract: Contract) -> int | None:
    """The ticker does not say whether reaching the line is enough, so only the strike is trusted."""
    if contract.strike is None:
        return None
    return {"greater": math.floor(contract.strike) + 1, "greater_or_equal": math.ceil(contract.strike)}.get(
        contract.strike_type
    )
