"""The one pass over a pool's history, which the daily refit, training and the walk-forward all make."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from msgspec.structs import replace

from sports.football.competitions import LOWER_DIVISIONS
from sports.football.records import INTERNATIONAL, Appearance, Match
from strategy.football import dixoncoles, squads
from strategy.football.clubs import League
from strategy.football.features import Features
from strategy.football.grid import Rates
from strategy.football.implied import implied_rates
from strategy.football.model import Method, Nations
from strategy.football.strengths import Strengths
from strategy.football.tallies import Tally

NATIONS_SPAN = timedelta(days=12 * 365)
_FEWEST_MATCHES = 8


@dataclass(frozen=True)
class History:
    """One pool's record, in order of day."""

    pool: str
    matches: Sequence[Match]
    appearances: Sequence[Appearance] = ()

    @cached_property
    def implied(self) -> list[Rates | None]:
        return implied_rates(self.matches)

    @cached_property
    def sides(self) -> dict[tuple[date, str], list[Appearance]]:
        """Appearances by day and club."""
        sides = defaultdict(list)
        for row in self.appearances:
            sides[row.day, row.club].append(row)
        return dict(sides)

    def elevens(self, match: Match) -> tuple[list[str], list[str]] | None:
        home, away = (
            [row.name for row in self.sides.get((match.day, club), ()) if row.position]
            for club in (match.home, match.away)
        )
        return (home, away) if len(home) == len(away) == 11 else None


def features_before(method: Method, history: History, days: Iterable[date]) -> Iterator[Features]:
    """For each day in rising order, from the matches before it. Each is spoilt by asking for the next."""
    if history.pool == INTERNATIONAL:
        yield from (Features(nations(method.nations, history.matches, day)) for day in days)
        return
    league = League(method.clubs, lower=history.pool in LOWER_DIVISIONS)
    corners, cards = Tally(), Tally()
    clubs: dict[str, squads.Squad] = {}
    waiting = list(zip(history.matches, history.implied, strict=True))[::-1]
    for day in days:
        while waiting and waiting[-1][0].day < day:
            match, implied = waiting.pop()
            league.update(match, implied)
            for tally, count in ((corners, match.corners), (cards, match.cards)):
                if count:
                    tally.update(match.home, match.away, count)
            for club in (match.home, match.away):
                if side := history.sides.get((match.day, club)):
                    squads.update(clubs, side)
        yield Features(league.strengths(day), corners, cards, clubs)


def nations(method: Nations, matches: Sequence[Match], day: date) -> Strengths:
    """Dixon-Coles on the results before `day`, for the teams that have enough of them."""
    recent = [match for match in matches if day - NATIONS_SPAN <= match.day < day]
    if not recent:
        return Strengths(base=0, home=0, rho=0, teams={})
    weights = [0.5 ** ((day - match.day).days / method.half_life) for match in recent]
    fitted = dixoncoles.fit(recent, weights, method.ridge)
    played = Counter(team for match in recent for team in (match.home, match.away))
    return replace(
        fitted, teams={name: team for name, team in fitted.teams.items() if played[name] >= _FEWEST_MATCHES}
    )
