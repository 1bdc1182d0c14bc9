"""Toy baseball between made-up players, simple enough that its true chances can be worked out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from math import exp
from random import Random
from statistics import fmean

from sports.baseball.records import Batting, Contact, PlateAppearance, Result

_ON_BASE = {
    Result.WALK: 0.085,
    Result.HIT_BY_PITCH: 0.011,
    Result.SINGLE: 0.142,
    Result.DOUBLE: 0.043,
    Result.TRIPLE: 0.004,
    Result.HOME_RUN: 0.031,
}
_BASES = {Result.SINGLE: 1, Result.DOUBLE: 2, Result.TRIPLE: 3, Result.HOME_RUN: 4}
STRIKEOUT_SHARE = 0.325
"""Of outs."""
_FLIGHTS = (Contact.GROUND, Contact.LINE, Contact.FLY, Contact.POP)
_FLIGHT_SHARES = (44, 23, 26, 7)
_HOME_EDGE = 0.018
_MOST_RUNS = 30


@dataclass(frozen=True)
class Player:
    id: int
    name: str
    talent: float
    """How far he moves the log of each chance of reaching base, in his own side's favour."""
    whiffs: float
    """How far he moves the log of the share of outs that are strikeouts."""
    left: bool
    innings: int
    """How long he lasts as a starter, give or take one."""


@dataclass(frozen=True)
class Roster:
    """A club as it takes the field."""

    batters: Sequence[Player]
    starter: Player
    bullpen: Sequence[Player]


def play(away: Roster, home: Roster, random: Random) -> tuple[Batting, Batting]:
    visitors, hosts = _Offence(away, home, -_HOME_EDGE, random), _Offence(home, away, _HOME_EDGE, random)
    inning = 0
    while inning < 9 or visitors.runs == hosts.runs:
        inning += 1
        visitors.bat(inning)
        hosts.bat(inning, to_beat=visitors.runs if inning >= 9 else None)
    return Batting(visitors.runs, tuple(visitors.turns)), Batting(hosts.runs, tuple(hosts.turns))


def run_chances(away: Roster, home: Roster) -> tuple[list[float], list[float]]:
    """Each side's runs in nine full innings, from 0, taking its batters and the relievers at their means."""
    return _run_chances(away, home, -_HOME_EDGE), _run_chances(home, away, _HOME_EDGE)


def home_chance(away: Roster, home: Roster) -> float:
    """Extra innings are split as the games that nine innings decide."""
    away_runs, home_runs = run_chances(away, home)
    wins = sum(chance * sum(away_runs[:runs]) for runs, chance in enumerate(home_runs))
    losses = sum(chance * sum(home_runs[:runs]) for runs, chance in enumerate(away_runs))
    return wins / (wins + losses)


class _Offence:
    def __init__(self, batting: Roster, fielding: Roster, edge: float, random: Random) -> None:
        self.runs = 0
        self.turns: list[PlateAppearance] = []
        self._order: Iterator[Player] = cycle(batting.batters)
        self._fielding, self._edge, self._random = fielding, edge, random
        self._start_length = fielding.starter.innings + random.randint(-1, 1)

    def bat(self, inning: int, to_beat: int | None = None) -> None:
        relieved = inning > self._start_length
        pitcher = self._random.choice(self._fielding.bullpen) if relieved else self._fielding.starter
        outs = bases = 0
        while outs < 3 and (to_beat is None or self.runs <= to_beat):
            self.turns.append(turn := self._turn(next(self._order), pitcher, inning))
            if turn.result in _ON_BASE:
                bases, runs = _advance(bases, turn.result)
                self.runs += runs
            else:
                outs += 1

    def _turn(self, batter: Player, pitcher: Player, inning: int) -> PlateAppearance:
        random = self._random
        chances = _on_base(batter.talent - pitcher.talent + self._edge)
        out = 1 - sum(chances.values())
        strikeout = out * STRIKEOUT_SHARE * exp(batter.whiffs + pitcher.whiffs)
        chances |= {Result.STRIKEOUT: strikeout, Result.OUT: out - strikeout}
        [result] = random.choices(list(chances), list(chances.values()))
        contact = Contact.FLY if result is Result.HOME_RUN else Contact.NONE
        if result in (Result.OUT, Result.SINGLE, Result.DOUBLE, Result.TRIPLE):
            [contact] = random.choices(_FLIGHTS, _FLIGHT_SHARES)
        pitches = random.randint(4, 6) if result in (Result.WALK, Result.STRIKEOUT) else random.randint(1, 6)
        return PlateAppearance(
            batter.id, pitcher.id, result, contact, inning, pitches, batter.left, pitcher.left
        )


def _on_base(lead: float) -> dict[Result, float]:
    return {result: chance * exp(lead) for result, chance in _ON_BASE.items()}


def _advance(bases: int, result: Result) -> tuple[int, int]:
    """The bases, as bits from first to third, and the runs. On a hit, runners gain a base on the batter."""
    moved = bases | (bases + 1)  # A walk fills the first empty base.
    if hit := _BASES.get(result):
        moved = (bases << (hit + 1)) | (1 << (hit - 1))
    return moved & 0b111, (moved >> 3).bit_count()


def _run_chances(batting: Roster, fielding: Roster, edge: float) -> list[float]:
    offence = fmean(batter.talent for batter in batting.batters) + edge
    relief = fmean(pitcher.talent for pitcher in fielding.bullpen)
    total = [1.0]
    for inning in range(9):
        pitching = fielding.starter.talent if inning < fielding.starter.innings else relief
        single = _inning(round(offence - pitching, 2))
        summed = [0.0] * _MOST_RUNS
        for before, chance in enumerate(total):
            for runs, more in enumerate(single[: _MOST_RUNS - before]):
                summed[before + runs] += chance * more
        total = summed
    return total


@cache
def _inning(lead: float) -> list[float]:
    chances = _on_base(lead)
    out = 1 - sum(chances.values())

    @cache
    def exactly(runs: int, outs: int, bases: int) -> float:
        if outs == 3 or runs < 0:
            return float(runs == 0)
        total = out * exactly(runs, outs + 1, bases)
        for result, chance in chances.items():
            after, scored = _advance(bases, result)
            total += chance * exactly(runs - scored, outs, after)
        return total

    return [exactly(runs, 0, 0) for runs in range(12)]
