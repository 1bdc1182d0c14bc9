"""How a new edition of a file of results bears on the matches that are stored."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from statistics import median

from msgspec.structs import replace

from sports.football.names import is_listed, lists_every_club, standard
from sports.football.records import INTERNATIONAL, Match
from sports.spelling import plain

_DAY = timedelta(days=1)
_MONTH = timedelta(days=30)
"""Shorter than any break between seasons."""
_COUNTS = ("half", "shots", "on_target", "corners", "cards")


def teams(matches: Iterable[Match]) -> set[str]:
    return {team for match in matches for team in (match.home, match.away)}


def spelt_alike(pool: str, matches: Sequence[Match]) -> list[Match]:
    """Under today's names. Of unlisted names that differ only in case or marks, the first is kept."""
    first: dict[str, str] = {}
    ours = {
        name: standard(pool, first.setdefault(plain(name), name))
        for name in dict.fromkeys(team for match in matches for team in (match.home, match.away))
    }
    return [replace(match, home=ours[match.home], away=ours[match.away]) for match in matches]


class Redatings:
    """Finds a match again under another date, by its sides and its score."""

    def __init__(self, matches: Iterable[Match]) -> None:
        self._matches = defaultdict(list)
        for match in matches:
            self._matches[match.home, match.away, match.goals].append(match)

    def find(self, match: Match) -> Match | None:
        # Nations may meet twice in a week on one ground.
        reach = _DAY if match.pool == INTERNATIONAL else _MONTH
        alike = self._matches.get((match.home, match.away, match.goals), ())
        return next((other for other in alike if abs(other.day - match.day) <= reach), None)


def merged(old: Match, new: Match) -> Match:
    """A league's download is the whole truth. An import may lack columns, and nations' odds come apart."""
    if new.source and new.pool != INTERNATIONAL:
        return new
    odds = {(each.market, each.bookmaker, each.closing): each for each in (*old.odds, *new.odds)}
    kept = _COUNTS if old.goals == new.goals and new.pool != INTERNATIONAL else ()
    counts = {name: getattr(new, name) or getattr(old, name) for name in kept}
    return replace(new, odds=tuple(odds.values()), source=new.source or old.source, **counts)


def withdrawn(absent: Sequence[Match], given: Sequence[Match], since: date) -> set[str]:
    """The ids of those stored matches, `absent` from a file, that it withdraws.

    A download withdraws what came from its own address. Any file withdraws what lies between its first day
    and its last, unless it lacks so much that it must be an extract.
    """
    source, days = given[0].source, sorted(match.day for match in given)
    own = {match.id for match in absent if source and match.source == source and match.day >= since}
    tournaments = {match.tournament for match in given}
    within = {m.id for m in absent if days[0] <= m.day <= days[-1] and m.tournament in tournaments}
    is_extract = len(within) >= len(given) or len(within) > max(2, len(given) // 20)
    return own if is_extract else own | within


def respellings(pool: str, given: Sequence[Match], held: Sequence[Match], seen: Sequence[Match]) -> list[str]:
    """The unknown names in a file that seem to be of teams that we have, from it or `seen` on a schedule."""
    unknown = {name for name in teams(given) - teams(held) if not is_listed(pool, name)}
    if not unknown:
        return []
    ids = {match.id for match in given}
    others = [*held, *(match for match in seen if all(is_listed(pool, team) for team in teams([match])))]
    # A team plays once a day, so its opponent of that day is one team under either name.
    busy = {(match.day, team) for match in others if match.id not in ids for team in teams([match])}
    found, debuts = set(), dict[str, date]()
    for match in sorted(given, key=lambda match: match.day):
        for name, opponent in ((match.home, match.away), (match.away, match.home)):
            if name in unknown:
                debuts.setdefault(name, match.day)
                if (match.day, opponent) in busy:
                    found.add(name)
    if lists_every_club(pool):
        league = {match.id: match for match in (*held, *given)}.values()
        found.update(name for name, day in debuts.items() if _is_mid_season(day, league))
    return sorted(found)


def _is_mid_season(day: date, league: Iterable[Match]) -> bool:
    recent = (match for match in league if day - _MONTH <= match.day < day)
    played = Counter(team for match in recent for team in (match.home, match.away))
    return len(played) >= 10 and median(played.values()) >= 3


def ask_for_names(pool: str, names: Sequence[str]) -> str:
    return (
        f"{' and '.join(names)} may be a new spelling in {pool}. Add '{pool}: {names[0]} = ITS OLD NAME' "
        f"to TRADER_NAMES, or '{pool}: {names[0]}' if it is a new team"
    )
