"""Kalshi's ladders on a starter's strikeouts, such as `KXMLBKS-26AUG151310CWSDET-CWSAKAY18-5`."""

import re
from decimal import Decimal
from functools import lru_cache

from markets.contract import Contract
from markets.kalshi.baseball import Terms
from markets.skips import Reason, Skip
from sports.baseball.clubs import TICKER_CODES
from sports.baseball.records import Fixture, Team, name_key

STRIKEOUT_SERIES = "KXMLBKS"

_RUNG = r"({clubs})([^\d-]+)\d*-([1-9]\d?)"
"""Club, initial and surname, shirt number, and the fewest strikeouts that pay."""
_SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}


def ladder(pitcher: str, club: str) -> str:
    """The bet's name. It has the club because both starters may share a name."""
    return f"{pitcher} ({club}) strikeouts"


def at_least(pitcher: str, count: int) -> str:
    return f"{pitcher} {count}+ strikeouts"


def strikeout_terms(contract: Contract, outcome: str, game: Fixture) -> Terms | Skip:
    """The ticker's club picks the probable starter, and he must be the pitcher whom the contract names."""
    rung = _read_rung(contract, outcome, game)
    if isinstance(rung, Skip):
        return rung
    team, code, count = rung
    pitcher, _, paying = contract.label.rpartition(":")
    if paying.strip() != f"{count}+" or not _abbreviates(code, pitcher):
        return Skip(Reason.UNREADABLE_CONTRACT, f"{contract.ticker} is labelled {contract.label!r}")
    if team.starter is None:
        return Skip(Reason.NO_STARTER, team.club)
    starter = game.names.get(team.starter, "")
    if not same_person(pitcher, starter):
        return Skip(Reason.NOT_THE_STARTER, f"{pitcher} is listed, and {starter or team.starter} is to start")
    return _terms(starter, team, count)


def settled_terms(contract: Contract, outcome: str, game: Fixture) -> Terms | Skip:
    """For archived games, which have no names. Kalshi pays 0 or 1 only on the pitcher who did start."""
    rung = _read_rung(contract, outcome, game)
    if isinstance(rung, Skip):
        return rung
    team, _, count = rung
    if contract.settlement not in (0, 1):
        return Skip(Reason.NOT_THE_STARTER, f"{contract.ticker} was not settled on his strikeouts")
    return _terms(str(team.starter), team, count)


@lru_cache(maxsize=1024)
def same_person(one: str, other: str) -> bool:
    """Accents, stops, suffixes and middle initials aside. Matt may be Matthew, but Tyler is not Taylor."""
    ours, theirs = _words(one), _words(other)
    if len(ours) < 2 or len(theirs) < 2:
        return False
    short, long = sorted((ours[0], theirs[0]), key=len)
    shortened = len(short) >= 3 and long.startswith(short) and ours[1:] == theirs[1:]
    return shortened or "".join(ours) == "".join(theirs)


def _read_rung(contract: Contract, outcome: str, game: Fixture) -> tuple[Team, str, int] | Skip:
    match = re.fullmatch(_RUNG.format(clubs="|".join(TICKER_CODES)), outcome, re.ASCII)
    if not match:
        return Skip(Reason.UNKNOWN_TICKER, contract.ticker)
    club, count = TICKER_CODES[match[1]], int(match[3])
    if club not in (game.away, game.home):
        return Skip(Reason.UNKNOWN_CLUB, contract.ticker)
    if contract.strike != count - Decimal("0.5") or contract.strike_type not in ("structured", "greater", ""):
        return Skip(
            Reason.UNREADABLE_CONTRACT, f"{contract.ticker}: {contract.strike_type} {contract.strike}"
        )
    return game.matchup.away if club == game.away else game.matchup.home, match[2], count


def _terms(pitcher: str, team: Team, count: int) -> Terms:
    return Terms(ladder(pitcher, team.club), at_least(pitcher, count), f"{pitcher} under {count} strikeouts")


@lru_cache(maxsize=1024)
def _abbreviates(code: str, name: str) -> bool:
    """Whether the ticker's letters are all in the name, in order."""
    letters = iter(name_key(name))
    return all(letter in letters for letter in name_key(code))


def _words(name: str) -> list[str]:
    words = [word for word in map(name_key, name.split()) if word and word not in _SUFFIXES]
    spelt_out = next((at for at, word in enumerate(words) if len(word) > 1), 0)
    # Initials that open a name are the given name, as in J. P. Sears.
    return [*filter(None, ["".join(words[:spelt_out])]), *(word for word in words if len(word) > 1)]
