"""Each pitcher's, batter's, park's and umpire's effect on strikeouts, and the update that advances them.

An effect is a normal posterior on the log-odds. A game moves it by one Laplace step, and talent drifts in
between, so old evidence fades.
"""

from datetime import date
from itertools import groupby
from math import exp
from typing import Any

from msgspec import Struct

from sports.baseball.records import Batting, FinishedGame, Matchup, Result, Team
from strategy.baseball.strikeouts.terms import Scales, Slopes, dot, halves, meeting_shifts, meetings, setting

_USUAL_PITCHES = 80.0
_PITCHES_PER_BATTER = 3.9
_INFORMATION = 0.22 * 0.78
"""In a usual plate appearance, about its log-odds."""
_OUTINGS_KEPT = 3
_RETIRED_AFTER = 3
"""Seasons without a game."""


class Kind(Struct, frozen=True):
    """How one kind of effect changes. Variances are shares of the kind's own."""

    drift: float
    """Variance gained with each plate appearance."""
    winter_doubt: float
    winter_keep: float
    """The share of the mean that outlasts an off-season, before the shift."""
    winter_shift: float = 0.0
    newcomer: float = 0.0
    """The mean of his prior."""


class Pace(Struct, frozen=True):
    """The constants of the update, chosen on seasons up to 2024."""

    pitcher: Kind = Kind(0.00025, 0.07, 0.9, -0.02, -0.05)
    batter: Kind = Kind(0.0002, 0.08, 0.92, 0.0, 0.15)
    park: Kind = Kind(0.00002, 0.1, 0.9)
    umpire: Kind = Kind(0.00002, 0.05, 0.9)
    pitcher_at_bat: float = 1.0
    league_memory: float = 20_000
    depth_memory: float = 400
    """Both in plate appearances."""
    usual_gain: float = 0.15
    club_gain: float = 0.03


class Effect(Struct, array_like=True, gc=False):
    mean: float
    variance: float
    seen: int
    """The last season."""

    def learn(self, surprise: float, information: float, drift: float) -> None:
        self.variance = 1 / (1 / self.variance + information)
        self.mean += self.variance * surprise
        self.variance += drift


class Outing(Struct, frozen=True, array_like=True, gc=False):
    day: date
    pitches: int
    started: bool


class Arm(Effect, array_like=True, gc=False):
    depth: float = 0.0
    """Pitches per batter, above the usual."""
    usual: float = _USUAL_PITCHES
    """Pitches in a start."""
    starts: int = 0
    outings: tuple[Outing, ...] = ()
    """The latest first."""


class Effects(Struct, kw_only=True):
    through: date = date.min
    slopes: Slopes
    scales: Scales
    pace: Pace = Pace()
    league: float = 0.0
    """How far the level has moved from that of `slopes`."""
    pitchers: dict[int, Arm] = {}
    batters: dict[int, Effect] = {}
    parks: dict[int, Effect] = {}
    umpires: dict[str, Effect] = {}
    leashes: dict[str, float] = {}
    """By club, the pitches that its starters have lately thrown above their own usual."""

    def pitcher(self, key: int | None) -> Arm:
        known = self.pitchers.get(key or 0)
        return known or Arm(self.pace.pitcher.newcomer, self.scales.pitcher**2, self.through.year)

    def batter(self, key: int) -> Effect:
        if known := self.batters.get(key):
            return known
        mean = self.pace.pitcher_at_bat if key in self.pitchers else self.pace.batter.newcomer
        return Effect(mean, self.scales.batter**2, self.through.year)

    def backdrop(self, matchup: Matchup, fielding: Team) -> float:
        """The log-odds for an average pitcher and batter there."""
        effects = self.parks.get(matchup.park), self.umpires.get(matchup.umpire)
        around = sum(effect.mean for effect in effects if effect)
        return self.league + around + dot(self.slopes, setting(matchup, fielding))


def update(state: Effects, game: FinishedGame) -> None:
    """Apply one game, in place. Any part of it may be missing."""
    if game.ended.year > state.through.year:
        _winter(state, game.ended.year)
    state.through = max(state.through, game.ended)
    matchup, pace, scales = game.matchup, state.pace, state.scales
    sides = [_learn_players(state, matchup, played, fielding) for played, _, fielding in halves(game)]
    surprise, information = map(sum, zip(*sides, strict=True))
    turns = len(game.away.appearances) + len(game.home.appearances)

    new = Effect(0, scales.park**2, 0)
    around = [(state.parks.setdefault(matchup.park, new), pace.park.drift * scales.park**2)]
    if matchup.umpire:
        new = Effect(0, scales.umpire**2, 0)
        around.append((state.umpires.setdefault(matchup.umpire, new), pace.umpire.drift * scales.umpire**2))
    for effect, drift in around:
        effect.learn(surprise, information, drift * turns)
        effect.seen = state.through.year
    state.league += surprise / (_INFORMATION * pace.league_memory)


def wintered(effect: Effect, kind: Kind, winters: int) -> float:
    """The mean after so many off-seasons."""
    mean = effect.mean
    for _ in range(winters):
        mean = mean * kind.winter_keep + kind.winter_shift
    return mean


def _winter(state: Effects, year: int) -> None:
    pace, winters = state.pace, year - state.through.year
    kinds = pace.pitcher, pace.batter, pace.park, pace.umpire
    groups: list[dict[Any, Any]] = [state.pitchers, state.batters, state.parks, state.umpires]
    for effects, kind, scale in zip(groups, kinds, state.scales, strict=True):
        for key, effect in list(effects.items()):
            effect.mean = wintered(effect, kind, winters)
            effect.variance = min(scale**2, effect.variance + winters * kind.winter_doubt * scale**2)
            if effect.seen < year - _RETIRED_AFTER:
                del effects[key]


def _learn_players(state: Effects, matchup: Matchup, played: Batting, fielding: Team) -> tuple[float, float]:
    """One side's batters and the pitchers that they faced. Gives the surprise and the information in all."""
    pace, batters, year = state.pace, state.batters, state.through.year
    backdrop, shifts = state.backdrop(matchup, fielding), meeting_shifts(state.slopes)
    batter_drift = pace.batter.drift * state.scales.batter**2
    all_surprise = all_information = 0.0
    for key, outing in groupby(meetings(played, fielding.starter), lambda each: each[0].pitcher):
        arm = state.pitchers[key] = state.pitcher(key)
        surprise = information = 0.0
        faced = pitches = 0
        for turn, terms in outing:
            batter = batters.get(turn.batter) or batters.setdefault(turn.batter, state.batter(turn.batter))
            chance = 1 / (1 + exp(-backdrop - arm.mean - batter.mean - shifts[terms]))
            miss, weight = (turn.result is Result.STRIKEOUT) - chance, chance * (1 - chance)
            batter.learn(miss, weight, batter_drift)
            batter.seen = year
            surprise += miss
            information += weight
            faced += 1
            pitches += turn.pitches
        arm.learn(surprise, information, faced * pace.pitcher.drift * state.scales.pitcher**2)
        arm.depth += (pitches - faced * (_PITCHES_PER_BATTER + arm.depth)) / (pace.depth_memory + faced)
        arm.seen = year
        _note_work(state, arm, fielding.club, Outing(matchup.day, pitches, key == fielding.starter))
        all_surprise += surprise
        all_information += information
    return all_surprise, all_information


def _note_work(state: Effects, arm: Arm, club: str, outing: Outing) -> None:
    arm.outings = (outing, *arm.outings[: _OUTINGS_KEPT - 1])
    if outing.started:
        arm.starts += 1
        leash, over = state.leashes.get(club, 0), outing.pitches - arm.usual
        state.leashes[club] = leash + state.pace.club_gain * (over - leash)
        arm.usual += max(state.pace.usual_gain, 1 / (arm.starts + 1)) * over
