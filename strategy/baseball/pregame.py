"""Past games, each beside the ratings as they stood before it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta

from msgspec.structs import replace

from sports.baseball.records import FinishedGame, Matchup, Weather
from strategy.forecast import Layer


def before_each(
    games: Iterable[FinishedGame], learn: Callable[[FinishedGame], None], lag: int = 0
) -> Iterator[FinishedGame]:
    """Yield games in order of day, once `learn` has had just those that ended over `lag` days earlier.

    So neither game of a doubleheader sees the other, and a suspended game is unknown until it is over.
    Once exhausted, `learn` has had them all.
    """
    waiting = deque(sorted(games, key=lambda game: (game.ended, game.id)))
    for game in sorted(waiting, key=lambda game: game.matchup.day):
        unknown = game.matchup.day - timedelta(lag)
        while waiting[0].ended < unknown:
            learn(waiting.popleft())
        yield game
    for game in waiting:
        learn(game)


def known_at(layer: Layer, matchup: Matchup) -> Matchup:
    """The early layer has the starters, but no line-ups, umpire or weather."""
    if layer is Layer.CONFIRMED:
        return matchup
    away, home = replace(matchup.away, lineup=()), replace(matchup.home, lineup=())
    return replace(matchup, away=away, home=home, umpire="", weather=Weather())
