"""Our regressions against statsmodels'."""

import numpy as np
import pytest
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM

from strategy.baseball.regression import logistic, negative_binomial
from wire.errors import Problem

ROWS = 2000


def made_up_terms(random):
    terms = np.column_stack([np.ones(ROWS), random.normal(size=(ROWS, 3))])
    return terms, terms @ [0.2, 0.5, -0.3, 0.0]


def test_logistic_weights_are_statsmodels():
    random = np.random.default_rng(1)
    terms, linear = made_up_terms(random)
    happened = random.random(ROWS) < 1 / (1 + np.exp(-linear))
    theirs = GLM(happened.astype(float), terms, families.Binomial()).fit(tol=1e-12)
    assert logistic(happened, terms) == pytest.approx(theirs.params, abs=1e-7)


@pytest.mark.parametrize("alpha", [0, 0.3])
def test_count_weights_are_statsmodels(alpha):
    random = np.random.default_rng(2)
    terms, linear = made_up_terms(random)
    exposure = random.uniform(2, 5, ROWS)
    counts = random.poisson(exposure * np.exp(linear) * random.gamma(4, 1 / 4, ROWS)).astype(float)
    family = families.NegativeBinomial(alpha=alpha) if alpha else families.Poisson()
    theirs = GLM(counts, terms, family, exposure=exposure).fit(tol=1e-12)
    assert negative_binomial(counts, terms, exposure, alpha) == pytest.approx(theirs.params, abs=1e-7)


def test_outcomes_that_one_term_separates_are_refused():
    terms, _ = made_up_terms(np.random.default_rng(3))
    with pytest.raises(Problem, match="did not converge"):
        logistic(terms[:, 1] > 0, terms)
