"""A fit that has not converged is never frozen."""

from collections.abc import Sequence
from typing import NamedTuple

from wire.errors import Problem


class NotConverged(Problem):
    code = "not_converged"


class Mixing(NamedTuple):
    """How well a sampler's chains agree on one parameter."""

    r_hat: float
    bulk: float
    tail: float
    """Effective sample sizes."""
    spread: float
    """From the lowest chain's mean to the highest's, in posterior standard deviations."""

    @property
    def converged(self) -> bool:
        ample = self.bulk >= 100 and self.tail >= 200 and self.spread < 0.5
        return self.r_hat <= 1.01 or (self.r_hat <= 1.05 and ample)


def require_convergence(parameters: Sequence[Mixing]) -> None:
    if failed := [mixing for mixing in parameters if not mixing.converged]:
        worst = max(failed)
        raise NotConverged(
            f"NUTS has not converged on {len(failed):,} of {len(parameters):,} parameters. The worst has "
            f"R-hat {worst.r_hat:.3f}, bulk ESS {worst.bulk:.0f}, tail ESS {worst.tail:.0f} and chains "
            f"{worst.spread:.2f} standard deviations apart. Nothing was frozen."
        )
