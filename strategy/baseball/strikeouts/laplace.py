"""Hierarchical logistic regression, by the Laplace approximation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.special import expit

from strategy.baseball.strikeouts.convergence import NotConverged

Floats = NDArray[np.float64]

SLOPE_SCALE = 2.5
"""Of each slope's normal prior."""
USUAL_SCALE = 0.05
"""A group's variance has an inverse-gamma prior that is worth one effect of this size."""

_MOST_STEPS = 200
_ROWS_AT_ONCE = 10_000
_SETTLED = 2e-4
"""In log-odds."""


class Trials(NamedTuple):
    """Log-odds are `offset`, plus `terms` times the slopes, plus one effect from each group."""

    happened: Floats
    terms: Floats
    groups: Sequence[NDArray[np.intp]] = ()
    """Each numbers its members from 0."""
    offset: Floats | float = 0.0

    @property
    def sizes(self) -> list[int]:
        return [int(members.max()) + 1 for members in self.groups]


class Posterior(NamedTuple):
    """The slopes come first, then each group's effects."""

    means: Floats
    deviations: Floats
    scales: Floats
    """Each group's standard deviation."""


def laplace(trials: Trials) -> Posterior:
    """Newton's steps toward the mode, in turn with MacKay's toward the scales of greatest evidence."""
    happened, terms, groups, offset = trials
    slopes, sizes = terms.shape[1], trials.sizes
    members = sparse.hstack(
        [sparse.csr_array((len(happened), 0))]
        + [sparse.eye_array(size, format="csr")[group] for group, size in zip(groups, sizes, strict=True)],
        format="csr",
    )
    group_of = np.repeat(np.arange(len(sizes)), sizes)
    means, scales = np.zeros(slopes + sum(sizes)), np.full(len(sizes), 0.15)

    for _ in range(_MOST_STEPS):
        chance = expit(offset + terms @ means[:slopes] + members @ means[slopes:])
        surprise, weight = happened - chance, (chance * (1 - chance))[:, None]
        prior = np.r_[np.full(slopes, SLOPE_SCALE), scales[group_of]] ** -2.0
        gradient = np.r_[surprise @ terms, surprise @ members] - prior * means
        step, variances = _newton(_curvature(terms, members, weight) + sparse.diags_array(prior), gradient)
        means = means + step

        squares = np.bincount(group_of, means[slopes:] ** 2)
        learnt = np.bincount(group_of, (1 - variances * prior)[slopes:])
        before, scales = scales, np.sqrt((squares + USUAL_SCALE**2) / (learnt + 1))
        if np.abs(np.r_[step, scales - before]).max() < _SETTLED:
            return Posterior(means, np.sqrt(variances), scales)
    raise NotConverged(f"The Laplace fit had not settled after {_MOST_STEPS} steps. Nothing was frozen.")


def _curvature(terms: Floats, members: sparse.csr_array, weight: Floats) -> sparse.csr_array:
    """A part of the rows at a time, since a weighted copy of them all is tens of megabytes."""
    parts = (slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(terms), _ROWS_AT_ONCE))
    slopes = sum(terms[part].T @ (terms[part] * weight[part]) for part in parts)
    weighted = (members * weight).T
    across = weighted @ terms
    return sparse.block_array([[slopes, across.T], [across, weighted @ members]], format="csr")


def _newton(curvature: sparse.csr_array, gradient: Floats) -> tuple[Floats, Floats]:
    """The step and the variances. The dense matrix is worked on in place."""
    upper = linalg.cholesky(curvature.toarray(order="F"), overwrite_a=True, check_finite=False)
    root, _ = linalg.lapack.dtrtri(upper, overwrite_c=True)
    return root @ (gradient @ root), np.einsum("ij,ij->i", root, root)
