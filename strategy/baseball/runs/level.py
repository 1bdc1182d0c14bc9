"""What the league has lately scored, beside the sides and parks that it scored it with.

A game's terms are measured from their means over those same games. So whatever lifts every side, be it a
designated hitter or a drift in the ratings, is counted once: in the terms at first, then in the level.
"""

from functools import cache

from msgspec import Struct, field

from sports.baseball.records import FinishedGame, Matchup
from strategy.baseball.features import Attack, Features
from strategy.baseball.method import Method
from strategy.baseball.ratings import Ratings
from strategy.baseball.runs.mean import Mean
from strategy.baseball.runs.score import Shape, final_score, has_runner

LEAGUE_MEMORY = Method().league_memory

_USUAL_RUNS = 4.5
_MANAGERS_PLATOON = 0.02
"""Runs. A posted line-up suits the starter's hand this much better than a projected one."""


class Level(Struct):
    runs: Mean = field(default_factory=lambda: Mean(_USUAL_RUNS, 100))
    """A side's, in nine full innings."""
    park: Mean = field(default_factory=Mean)
    attack: list[Mean] = field(default_factory=lambda: [Mean() for _ in Attack._fields])

    def usual(self, ratings: Ratings, matchup: Matchup) -> float:
        """What an average side scores in that park."""
        there = Features(ratings, matchup.day.year).level(matchup.park)
        return self.runs.value * there / (ratings.league.runs + self.park.value)

    def attacks(self, ratings: Ratings, matchup: Matchup) -> list[Attack]:
        """The visitors' and the home side's, less the league's. Before any game, every side is average."""
        return [
            Attack(
                *[
                    term - mean.value if mean.weight else 0.0
                    for term, mean in zip(side, self.attack, strict=True)
                ]
            )
            for side in _attacks(ratings, matchup)
        ]

    def add(self, game: FinishedGame, ratings: Ratings) -> None:
        matchup = game.matchup
        played = _nines(max(matchup.innings, 1), has_runner(matchup))
        self.runs.add((game.away.runs + game.home.runs) / played, LEAGUE_MEMORY)
        self.park.add(
            Features(ratings, matchup.day.year).level(matchup.park) - ratings.league.runs, LEAGUE_MEMORY
        )
        for mean, away, home in zip(self.attack, *_attacks(ratings, matchup), strict=True):
            mean.add((away + home) / 2, LEAGUE_MEMORY)


def _attacks(ratings: Ratings, matchup: Matchup) -> list[Attack]:
    attacks = Features(ratings, matchup.day.year).attacks(matchup)
    return [
        attack if team.lineup else attack._replace(platoon=attack.platoon + _MANAGERS_PLATOON)
        for attack, team in zip(attacks, (matchup.away, matchup.home), strict=True)
    ]


@cache
def _nines(innings: int, runner: bool) -> float:
    """How many times a side's runs in nine full innings a game's total is, under those rules.

    `final_score` puts the rules into each forecast, so they are taken out of the level by the same sums.
    """
    total = final_score(_USUAL_RUNS, _USUAL_RUNS, Shape(), innings, runner).total
    return sum(runs * chance for runs, chance in enumerate(total)) / _USUAL_RUNS
