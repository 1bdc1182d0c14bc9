"""The model of `laplace`, sampled by NumPyro's NUTS. It needs the `nuts` extra."""

from importlib.util import find_spec

import numpy as np

from strategy.baseball.strikeouts.convergence import Mixing, require_convergence
from strategy.baseball.strikeouts.laplace import SLOPE_SCALE, USUAL_SCALE, Floats, Posterior, Trials
from wire.errors import BadInput

_CHAINS, _WARM_UP, _DRAWS = 4, 300, 500


def nuts(trials: Trials) -> Posterior:
    return diagnosed(trials)[0]


def diagnosed(trials: Trials) -> tuple[Posterior, list[Mixing]]:
    """With how well the chains mixed on each parameter."""
    if not find_spec("numpyro"):
        raise BadInput("--nuts needs NumPyro. In a checkout, run `pip install '.[nuts]'`.")
    draws = _sample(trials)
    require_convergence(mixing := _mixing(draws))
    coefficients, scales = np.hsplit(np.vstack(list(draws)), [-len(trials.groups)])
    return Posterior(coefficients.mean(axis=0), coefficients.std(axis=0), scales.mean(axis=0)), mixing


def _sample(trials: Trials) -> Floats:
    """By chain, draw and parameter: the slopes, the effects, then the scales."""
    import jax
    import numpyro
    from numpyro import distributions, infer

    def model() -> None:
        prior = distributions.Normal(0, SLOPE_SCALE).expand([trials.terms.shape[1]])
        slopes = numpyro.sample("slopes", prior)
        prior = distributions.InverseGamma(0.5, USUAL_SCALE**2 / 2).expand([len(trials.groups)])
        scales = numpyro.sample("variances", prior) ** 0.5
        # Effects are drawn in units of their scale, which removes the funnel between the two.
        effects = [
            scales[at] * numpyro.sample(f"group {at}", distributions.Normal().expand([size]))
            for at, size in enumerate(trials.sizes)
        ]
        numpyro.deterministic("parameters", jax.numpy.concatenate([slopes, *effects, scales]))
        logits = trials.offset + jax.numpy.dot(trials.terms, slopes)
        logits += sum(each[members] for each, members in zip(effects, trials.groups, strict=True))
        numpyro.sample("happened", distributions.Bernoulli(logits=logits), obs=trials.happened)

    sampler = infer.MCMC(
        infer.NUTS(model, init_strategy=infer.init_to_uniform(radius=0.5), max_tree_depth=(6, 10)),
        num_warmup=_WARM_UP,
        num_samples=_DRAWS,
        num_chains=_CHAINS,
        chain_method="sequential",
    )
    sampler.run(jax.random.key(0))
    return np.asarray(sampler.get_samples(group_by_chain=True)["parameters"], dtype=np.float64)


def _mixing(draws: Floats) -> list[Mixing]:
    """R-hat and bulk ESS on ranks, and tail ESS at the 5% and 95% quantiles."""
    from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
    from scipy import special, stats

    pooled = np.vstack(list(draws))
    ranks = special.ndtri((stats.rankdata(pooled, axis=0) - 0.5) / len(pooled)).reshape(draws.shape)
    tails = (effective_sample_size(1.0 * (draws <= cut)) for cut in np.quantile(pooled, (0.05, 0.95), axis=0))
    spread = np.ptp(draws.mean(axis=1), axis=0) / pooled.std(axis=0)
    return list(
        map(Mixing, split_gelman_rubin(ranks), effective_sample_size(ranks), np.minimum(*tails), spread)
    )
