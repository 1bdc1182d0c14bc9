"""Mart Jürisoo's international results, and football-data's odds on World Cup matches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Annotated

from msgspec import Struct

from sports.football.names import standard
from sports.football.records import AVERAGE, BET365, INTERNATIONAL, PINNACLE, Host, Market, Match, Odds, Pair
from sports.football.seasons import Count, Name, check_result, is_book
from sports.spelling import plain
from wire.table import Also

RESULTS, SCORERS = "results.csv", "goalscorers.csv"


class Result(Struct):
    date: date
    home_team: Name
    away_team: Name
    home_score: Count | None
    away_score: Count | None
    tournament: Name
    neutral: bool

    def __post_init__(self) -> None:
        check_result(self.home_team, self.away_team, self.home_score, self.away_score)


class Goal(Struct):
    date: date
    home_team: Name
    away_team: Name
    team: Name
    minute: int | None
    """A goal in stoppage time is entered as 45 or 90, so a later one is in extra time."""

    def __post_init__(self) -> None:
        if _team(self.team) not in (_team(self.home_team), _team(self.away_team)):
            raise ValueError(f"the goal is by {self.team}, which is neither side. Spell it as the side is.")


def meeting(row: Result | Goal) -> tuple[date, str, str]:
    """What ties a goal to its result, however each file spells the sides."""
    return row.date, _team(row.home_team), _team(row.away_team)


def _team(name: str) -> str:
    return plain(standard(INTERNATIONAL, name))


def matches(results: Iterable[Result], goals: Iterable[Goal]) -> Iterator[Match]:
    """The finished ones. Published scores include extra time, which the goals' minutes take out again.

    Where the goals are not listed the score stands as published.
    """
    listed: dict[tuple[date, str, str], list[Goal]] = defaultdict(list)
    for goal in goals:
        listed[meeting(goal)].append(goal)
    rows = list(results)
    # Without this, goalless matches would be the only ones with a half-time score where no goals are listed.
    covered = {(row.tournament, row.date.year) for row in rows if meeting(row) in listed}
    for row in rows:
        if final := Pair.given(row.home_score, row.away_score):
            scored = listed[meeting(row)]
            timed = _by(scored, 150) == final
            regular = _by(scored, 90) if timed else final
            yield Match(
                pool=INTERNATIONAL,
                day=row.date,
                home=standard(INTERNATIONAL, row.home_team),
                away=standard(INTERNATIONAL, row.away_team),
                goals=regular,
                host=Host.NEITHER if row.neutral else Host.HOME,
                tournament=row.tournament,
                half=_by(scored, 45) if timed and (row.tournament, row.date.year) in covered else None,
                extra_time=Pair(final.home - regular.home, final.away - regular.away)
                if final != regular
                else None,
            )


def _by(goals: Iterable[Goal], minute: int) -> Pair:
    at_home = [
        _team(goal.team) == _team(goal.home_team)
        for goal in goals
        if goal.minute is not None and goal.minute <= minute
    ]
    return Pair(at_home.count(True), at_home.count(False))


class Priced(Struct):
    """A row of a sheet of the World Cup workbook. Its scores are not read: some include extra time."""

    date: date
    home: Name
    away: Name
    h_avg: float | None
    d_avg: float | None
    a_avg: float | None
    bet365_h: float | None = None
    bet365_d: float | None = None
    bet365_a: float | None = None
    pinnacle_h: Annotated[float | None, Also("Pinny-H")] = None
    pinnacle_d: Annotated[float | None, Also("Pinny-D")] = None
    pinnacle_a: Annotated[float | None, Also("Pinny-A")] = None

    def odds(self, home: str) -> tuple[Odds, ...]:
        """With `home` first. The workbook may have the match the other way round."""
        step = 1 if standard(INTERNATIONAL, self.home) == home else -1
        books = {
            PINNACLE: (self.pinnacle_h, self.pinnacle_d, self.pinnacle_a),
            AVERAGE: (self.h_avg, self.d_avg, self.a_avg),
            BET365: (self.bet365_h, self.bet365_d, self.bet365_a),
        }
        return tuple(
            Odds(Market.MATCH, name, True, tuple(filter(None, prices[::step])))
            for name, prices in books.items()
            if is_book(prices)
        )
