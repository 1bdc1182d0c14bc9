"""Who on an active roster is likely to play. Only a tick has rosters: the archive holds none."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from strategy.baseball.lineups import SLOT_SHARES, Lineup, Shares
from strategy.baseball.players import Batter, Pitcher

_BATTERS, _RELIEVERS = 13, 8
"""That a club carries. Until opening day its active roster holds up to forty players."""
_ABSENCE = 6
"""Games. Somebody who goes this long without a start was injured or elsewhere, and not on the bench."""
_USUAL_WEIGHT = 0.5
"""What a batter's usual share counts for, where the latest line-up against such a starter counts for one."""
_LONGEST_RELIEF = 12
"""Batters. A pitcher whose outings are longer is in the rotation."""
_LEAST_WORK = 40
"""Batters' worth of a bullpen's work that goes to each of its pitchers, on top of his recent work."""


def batting_shares(
    batters: Mapping[int, Batter], lineups: Sequence[Lineup], weights: Sequence[float]
) -> Shares:
    """The `weights` are those of the club's latest `lineups`."""
    shares = {key: _share(key, batter, lineups, weights) for key, batter in batters.items()}
    carried = sorted(shares, key=shares.__getitem__, reverse=True)[:_BATTERS]
    # The shares are made to add up at the cost of those who do not play every day, or to their gain.
    spare = {key: SLOT_SHARES[0] - shares[key] for key in carried}
    vacant = 1 - sum(shares[key] for key in carried)
    return {key: max(0.0, shares[key] + vacant * spare[key] / sum(spare.values())) for key in carried}


def relief_work(pitchers: Mapping[int, Pitcher], recent: Mapping[int, float]) -> dict[int, float]:
    """`recent` is each one's work in relief, for whichever club he did it."""
    relievers = [key for key, pitcher in pitchers.items() if pitcher.outing < _LONGEST_RELIEF]
    relievers.sort(key=lambda key: (recent[key], pitchers[key].weight), reverse=True)
    return {key: recent[key] + _LEAST_WORK for key in relievers[:_RELIEVERS]}


def _share(key: int, batter: Batter, lineups: Sequence[Lineup], weights: Sequence[float]) -> float:
    turns, total = _USUAL_WEIGHT * _usual_share(batter), _USUAL_WEIGHT
    games = zip(lineups, weights, strict=True)
    for started, run in groupby(games, lambda game: key in game[0].batters):
        spell = list(run)
        if started:
            turns += sum(weight * SLOT_SHARES[lineup.batters.index(key)] for lineup, weight in spell)
        if started or len(spell) < _ABSENCE:
            total += sum(weight for _, weight in spell)
    return turns / total


def _usual_share(batter: Batter) -> float:
    """Better batters start more often, as do those who have batted more lately."""
    starts = 0.3 + 0.0008 * batter.weight + 12 * batter.runs
    return min(max(starts, 0.1), 0.95) / 9
