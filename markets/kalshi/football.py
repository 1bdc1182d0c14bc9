"""Ties Kalshi's football contracts to matches, by the teams that the event names and the ticker's date.

The team codes in tickers are not used: no list of them is published, and they differ from every feed's.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple

from markets.contract import Contract, Link
from markets.kalshi.series import our_name
from markets.kalshi.tickers import DAY, game_day
from markets.skips import Reason, Skip
from sports.football.competitions import COMPETITIONS, Competition
from sports.football.names import is_listed, standard
from sports.football.outcomes import BOTH_SCORE, DRAW, over
from sports.football.records import INTERNATIONAL
from sports.spelling import plain

_EVENT = re.compile(rf"[A-Z0-9]+-(?P<code>{DAY}[A-Z0-9]+)", re.ASCII)
_TITLE = re.compile(r"(.+?) (?:vs\.?|at) (.+?)(?: Winner\?|:.*)?")
_REGULATION = "Reg Time: "


class Meeting(NamedTuple):
    """As much of a match as linking needs. The sides are under the names that its forecasts use."""

    id: str
    competition: Competition
    day: date
    home: str
    away: str


Terms = tuple[str, str]
"""What YES and NO pay on."""


def _match_terms(contract: Contract, meeting: Meeting) -> Terms | Skip:
    label, pool = contract.label.removeprefix(_REGULATION), meeting.competition.pool
    if contract.ticker.endswith("-TIE"):
        return (DRAW, "No draw") if label in ("Tie", "") else Skip(Reason.UNKNOWN_TICKER, contract.ticker)
    for side in (meeting.home, meeting.away):
        if _key(pool, side) == _key(pool, label):
            return side, f"{side} not to win"
    return Skip(Reason.UNKNOWN_CLUB, label)


def _goals_terms(contract: Contract, meeting: Meeting) -> Terms | Skip:
    """The ticker ends in the fewest goals that pay, and the strike must agree with it."""
    fewest = contract.ticker.rpartition("-")[2]
    line = float(contract.strike or 0)
    if contract.strike_type != "greater" or f"{line + 0.5:g}" != fewest or not fewest.isdigit():
        return Skip(Reason.UNKNOWN_TICKER, contract.ticker)
    return over(line), f"Under {line:g} goals"


def _btts_terms(contract: Contract, meeting: Meeting) -> Terms | Skip:
    if not contract.ticker.endswith("-BTTS"):
        return Skip(Reason.UNKNOWN_TICKER, contract.ticker)
    return BOTH_SCORE, "A team fails to score"


_KINDS: Mapping[str, tuple[str, Callable[[Contract, Meeting], Terms | Skip]]] = {
    "match": ("GAME", _match_terms),
    "goals": ("TOTAL", _goals_terms),
    "btts": ("BTTS", _btts_terms),
}


def series(family: str) -> dict[str, Competition]:
    """Those that list this family, if any do."""
    if family not in _KINDS:
        return {}
    return {competition.kalshi + _KINDS[family][0]: competition for competition in COMPETITIONS.values()}


def link_contracts(
    family: str, contracts: Sequence[Contract], meetings: Iterable[Meeting], unfetched: Collection[str] = ()
) -> dict[str, Link | Skip]:
    """By ticker. `unfetched` names the competitions whose schedule is missing."""
    by_competition, events = defaultdict(list), defaultdict(list)
    for meeting in meetings:
        by_competition[meeting.competition].append(meeting)
    for contract in contracts:
        events[our_name(contract.series), contract.event].append(contract)
    listing, links = series(family), dict[str, Link | Skip]()
    for (name, event), listed in events.items():
        found: Meeting | Skip
        if name not in listing:
            found = Skip(Reason.UNKNOWN_TICKER, event)
        elif listing[name].name in unfetched:
            found = Skip(Reason.NO_SCHEDULE, listing[name].name)
        else:
            found = _find(listed, listing[name].pool, by_competition[listing[name]])
        links |= {contract.ticker: _link(family, contract, found) for contract in listed}
    return links


def _link(family: str, contract: Contract, meeting: Meeting | Skip) -> Link | Skip:
    if isinstance(meeting, Skip):
        return meeting
    terms = _KINDS[family][1](contract, meeting)
    return terms if isinstance(terms, Skip) else Link(game=meeting.id, bet=family, yes=terms[0], no=terms[1])


def _find(event: Sequence[Contract], pool: str, meetings: Sequence[Meeting]) -> Meeting | Skip:
    """A match that has moved by more than a day is not linked: its contracts may settle at a fair price."""
    named = _EVENT.fullmatch(event[0].event)
    day, names = game_day(named["code"]) if named else None, _sides(event)
    if day is None or len(names) != 2:
        return Skip(Reason.UNKNOWN_TICKER, event[0].event)
    sides = {_key(pool, name) for name in names}
    found = [
        m
        for m in meetings
        if abs((m.day - day).days) <= 1 and sides == {_key(pool, m.home), _key(pool, m.away)}
    ]
    if found:
        return found[0] if len(found) == 1 else Skip(Reason.AMBIGUOUS, event[0].event)
    scheduled = {_key(pool, side) for meeting in meetings for side in (meeting.home, meeting.away)}
    unknown = [name for name in names if not is_listed(pool, name) and _key(pool, name) not in scheduled]
    # Few nations are listed, so one that is not may only be off the schedule.
    if unknown and (pool != INTERNATIONAL or len(unknown) == 1):
        return Skip(Reason.UNKNOWN_CLUB, " and ".join(unknown))
    return Skip(Reason.NO_GAME, event[0].event)


def _sides(event: Sequence[Contract]) -> list[str]:
    """From the event's title or, for imported markets that have none, from its contracts."""
    if title := _TITLE.fullmatch(event[0].title):
        return [title[1], title[2]]
    return [each.label.removeprefix(_REGULATION) for each in event if not each.ticker.endswith("-TIE")]


def _key(pool: str, name: str) -> str:
    return plain(standard(pool, name))
