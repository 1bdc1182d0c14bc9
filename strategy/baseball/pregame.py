"""Past games, each beside the ratings as they stood before it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta

from msgspec.structs import replace

from sports.baseball.records import FinishedGame, Matchup, Weather
from strategy.forecast import Layer


def before_each(
    games: Iterable[FinishedGame], fold: Callable[[FinishedGame], None], lag: int = 0
) -> Iterator[FinishedGame]:
    """Yield games in order of day, having folded just those that ended over `lag` days before that day.

    So neither game of a doubleheader sees the other, and a suspended game is unknown until it is over.
    Once exhausted, it has folded them all.
    """
    unfolded = deque(sorted(games, key=lambda game: (game.ended, game.id)))
    for game in sorted(unfolded, key=lambda game: game.matchup.day):
        unknown = game.matchup.day - timedelta(lag)
        while unfolded[0].ended < unknown:
            fold(unfolded.popleft())
        yield game
    for game in unfolded:
        fold(game)


def known_at(layer: Layer, matchup: Matchup) -> Matchup:
    """The early layer has the starters, but no line-ups, umpire or weather."""
    if layer is Layer.CONFIRMED:
        return matchup
    away, home = replace(matchup.away, lineup=()), replace(matchup.home, lineup=())
    return replace(matchup, away=away, home=home, umpire="", weather=Weather())
