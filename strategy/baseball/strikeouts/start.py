"""What is known of a start before its first pitch. Reading the states changes nothing."""

from datetime import date
from typing import NamedTuple

from sports.baseball.records import Matchup, Team
from strategy.baseball.features import Features
from strategy.baseball.ratings import Ratings
from strategy.baseball.strikeouts.effects import Effects, wintered
from strategy.baseball.strikeouts.terms import meeting, meeting_shifts
from strategy.forecast import Layer

_LAYOFF = 14
"""Days. After a longer one, his last pitch counts say little."""
_HEAVY = 95
"""Pitches. More than that in one outing does not promise more in the next."""


class Workload(NamedTuple):
    """The terms of the batters that he is expected to face."""

    level: float
    usual_pitches: float
    usual_batters: float
    last_pitches: float
    last_pitches_over_95: float
    most_recent_pitches: float
    short_rest: float
    long_rest: float
    layoff: float
    layoff_by_usual_pitches: float
    last_in_relief: float
    last_in_relief_by_usual_pitches: float
    only_relief_lately: float
    debut: float
    inexperience: float
    club_leash: float
    pitches_per_batter: float
    pitcher_runs: float
    lineup_runs: float
    at_home: float
    days_of_autumn: float
    postseason: float
    seven_innings: float


class Tilt(NamedTuple):
    """The terms that correct a start's log-odds, because starters are not a fair sample of pitchers."""

    level: float
    pitcher_effect: float
    lineup_effect: float
    backdrop: float
    years_over_28: float
    inexperience: float
    usual_pitches: float
    last_in_relief: float
    at_home: float


class Start(NamedTuple):
    logits: tuple[float, ...]
    """Of a strikeout, for three times through the order. A fourth is like the third."""
    tilt: Tilt
    workload: Workload
    starts: int
    """Earlier ones, since he last went three seasons without pitching."""
    layer: Layer


def foresee(effects: Effects, ratings: Ratings, matchup: Matchup, fielding: Team) -> Start:
    """Until the other club posts its line-up, its roster's likeliest nine stand in, or else its last."""
    day, pace, at_home = matchup.day, effects.pace, fielding is matchup.home
    features, winters = Features(ratings, day.year), day.year - effects.through.year
    arm, pitcher = effects.pitcher(fielding.starter), features.pitcher(fielding.starter)
    batting = matchup.away if at_home else matchup.home
    if batting.roster and not batting.lineup:
        shares = features.order(batting, fielding, matchup.park)
        lineup = tuple(sorted(shares, key=shares.__getitem__, reverse=True)[:9])
    else:
        lineup = batting.lineup or _last_lineup(ratings, batting)
    batters = [features.batter(key) for key in lineup]

    talent, backdrop = wintered(arm, pace.pitcher, winters), effects.backdrop(matchup, fielding)
    whiffs = [wintered(effects.batter(key), pace.batter, winters) for key in lineup]
    shifts = meeting_shifts(effects.slopes)
    logits = tuple(
        backdrop + talent + whiff + shifts[meeting(batter.left, pitcher.left, faced)]
        for faced in (0, 9, 18)
        for whiff, batter in zip(whiffs, batters, strict=True)
    )

    rest = (day - (arm.outings[0].day if arm.outings else date.min)).days
    layoff, inexperience = rest > _LAYOFF, 1 / (1 + arm.starts)
    pitches = [0] if layoff else [outing.pitches for outing in arm.outings]
    relieved = [not outing.started for outing in arm.outings] or [False]
    workload = Workload(
        level=1,
        usual_pitches=arm.usual,
        usual_batters=pitcher.length,
        last_pitches=pitches[0],
        last_pitches_over_95=max(0, pitches[0] - _HEAVY),
        most_recent_pitches=max(pitches),
        short_rest=rest <= 4,
        long_rest=9 <= rest <= _LAYOFF,
        layoff=layoff,
        layoff_by_usual_pitches=layoff * arm.usual,
        last_in_relief=relieved[0],
        last_in_relief_by_usual_pitches=relieved[0] * arm.usual,
        only_relief_lately=all(relieved),
        debut=not arm.outings,
        inexperience=inexperience,
        club_leash=effects.leashes.get(fielding.club, 0),
        pitches_per_batter=arm.depth,
        pitcher_runs=pitcher.runs,
        lineup_runs=sum(batter.runs for batter in batters) / len(batters),
        at_home=at_home,
        days_of_autumn=min(35, max(0, (day - date(day.year, 8, 28)).days)),
        postseason=matchup.postseason,
        seven_innings=matchup.innings < 9,
    )
    age = min(38, max(22, day.year - pitcher.born))
    tilt = Tilt(
        1,
        talent,
        sum(whiffs) / len(whiffs),
        backdrop,
        age - 28,
        inexperience,
        arm.usual,
        relieved[0],
        at_home,
    )
    return Start(logits, tilt, workload, arm.starts, Layer.CONFIRMED if batting.lineup else Layer.EARLY)


def _last_lineup(ratings: Ratings, batting: Team) -> tuple[int, ...]:
    """A club that has never been seen is nine newcomers."""
    club = ratings.clubs.get(batting.club)
    if not (club and club.lineups):
        return (0,) * 9
    last = club.lineups[0].batters
    return last if len(last) == 9 else (*last, batting.starter or 0)
