"""Keeps one of the candidates that say the same thing."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np
from scipy import stats

from almanac.lab.family import Candidate, Footprint
from almanac.lab.games import Games
from almanac.lab.grouping import Floats, ratio
from almanac.lab.measures import RECORDED

_MOST_EXPLAINED = 0.5
_LEAST_Z_LEFT = 3.0


def merge(games: Games, candidates: Sequence[Candidate], p: Sequence[float]) -> list[int]:
    """For each candidate, the one that speaks for it, which is itself if it stands."""
    slopes = _slopes(games)
    scopes: dict[str, _Explained] = defaultdict(lambda: _Explained(len(games.table), slopes))
    topics: dict[Hashable, list[int]] = defaultdict(list)
    z = stats.norm.isf(np.divide(p, 2))
    speakers = list(range(len(candidates)))
    for index in sorted(speakers, key=p.__getitem__):
        candidate = candidates[index]
        same = (other for other in topics[candidate.topic] if _overlap(candidate, candidates[other]))
        speakers[index] = next(same, index)
        if speakers[index] == index and (footprint := candidate.footprint):
            speakers[index] = scopes[footprint.scope].admit(index, footprint, z[index])
        if speakers[index] == index and candidate.topic is not None:
            topics[candidate.topic].append(index)
    return speakers


def _overlap(one: Candidate, other: Candidate) -> bool:
    firsts, lasts = zip(
        *(each.moment or (each.first_year, each.last_year) for each in (one, other)), strict=True
    )
    return bool(max(firsts) <= min(lasts))


def _slopes(games: Games) -> Floats:
    """What comes with one more of each statistic, for the club and then for its opponent.

    A home run brings runs, and runs bring wins, so those are not three discoveries.
    """
    own = np.nan_to_num(games.in_season[:, : len(RECORDED)])
    products = own.T @ np.hstack([own, own[np.arange(len(own)) ^ 1]])
    return ratio(products, np.diag(products)[:, None]).reshape(len(RECORDED), 2, -1)


class _Explained:
    """What the findings so far predict for each row, and which of them predicts the most."""

    def __init__(self, rows: int, slopes: Floats) -> None:
        self._slopes = slopes
        self._predicted = np.zeros((rows, len(RECORDED)), np.float32)
        self._largest = np.zeros_like(self._predicted)
        self._source = np.zeros(self._predicted.shape, np.int32)

    def admit(self, index: int, footprint: Footprint, z: float) -> int:
        """The finding that mostly accounts for this one. If there is none, it is added, and is its own."""
        column, inside, outside, shift, _ = footprint
        rows = np.concatenate([inside, outside])
        weights = np.repeat([1 / len(inside), -1 / len(outside)], [len(inside), len(outside)]) / shift
        share = float(self._predicted[rows, column] @ weights)
        if share > _MOST_EXPLAINED or z * (1 - share) < min(z, _LEAST_Z_LEFT):
            parts = np.bincount(self._source[rows, column], self._largest[rows, column] * weights)
            if parts.max() > 0:
                return int(parts.argmax())
        for side, slope in zip((inside, inside ^ 1), self._slopes[column], strict=True):
            added = shift * (1 - share) * slope
            self._predicted[side] += added
            larger = np.abs(added) > np.abs(self._largest[side])
            self._largest[side] = np.where(larger, added, self._largest[side])
            self._source[side] = np.where(larger, index, self._source[side])
        return index
