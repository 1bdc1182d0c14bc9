"""Who is likely to bat for a club that has not posted its line-up."""

from collections.abc import Sequence

from msgspec import Struct

from strategy.baseball.method import Method

LINEUPS_KEPT = 12
SLOT_SHARES = tuple((1 + 0.025 * (4 - slot)) / 9 for slot in range(9))
"""Of a side's plate appearances, down the order."""

Shares = dict[int, float]
"""Batters, and their shares of a side's plate appearances."""


class Lineup(Struct, array_like=True, gc=False):
    batters: tuple[int, ...]
    """In order. A pitcher who had to bat is left out."""
    against_left: bool
    season: int


def likeness(lineups: Sequence[Lineup], method: Method, *, against_left: bool, season: int) -> list[float]:
    """How much each of a club's line-ups, the latest first, says about its next one."""
    return [
        method.lineup_keep**games_ago
        * (1 if lineup.against_left == against_left else method.lineup_other_hand)
        * (1 if lineup.season == season else method.lineup_winter_keep)
        for games_ago, lineup in enumerate(lineups)
    ]


def blend(lineups: Sequence[Lineup], weights: Sequence[float]) -> Shares:
    """The shares are in proportion, and do not yet add up to one."""
    shares: Shares = {}
    for lineup, weight in zip(lineups, weights, strict=True):
        for batter, share in zip(lineup.batters, SLOT_SHARES, strict=False):
            shares[batter] = shares.get(batter, 0.0) + share * weight
    return shares
