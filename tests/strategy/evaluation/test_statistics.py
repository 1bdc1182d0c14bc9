"""Scores on worked numbers, and intervals and the gate on synthetic records."""

import math
import subprocess
import sys
from datetime import date
from decimal import Decimal

import numpy as np
import pytest

from strategy.evaluation.bootstrap import mean_interval, ratio_interval
from strategy.evaluation.prediction import OverUnder, Prediction
from strategy.evaluation.promotion import judge
from strategy.evaluation.scoring import deciles, pair_up, score


def predicted(pmf, actual, game="A"):
    return Prediction(game=game, day=date(2026, 4, 1), away="", home="", pmf=pmf, actual=actual)


def noise(size, seed=0):
    return np.random.default_rng(seed).normal(size=size)


@pytest.mark.parametrize(
    ("pmf", "actual", "lines", "brier", "chance"),
    [
        ((0.7, 0.3), 1, (), 0.49, 0.3),
        ((0.5, 0.3, 0.2), 0, (), 0.25 + 0.09 + 0.04, 0.5),
        ((0.1, 0.6, 0.3), 1, (0.5, 1.5), (0.01 + 0.09) / 2, 0.6),
        ((0.1, 0.6, 0.3), 7, (1.5,), 0.49, 1e-9),
    ],
)
def test_scores_match_worked_numbers(pmf, actual, lines, brier, chance):
    assert score(pmf, actual, lines) == pytest.approx((brier, -math.log(chance)))


def test_whole_number_line_is_scored_given_no_push():
    predictions = [predicted((0.1, 0.6, 0.3), 2), predicted((0.1, 0.6, 0.3), 1, "push")]
    [pair] = pair_up(predictions, {p.key: OverUnder(1, 0.5) for p in predictions}, ())
    assert (pair.ours.brier, pair.theirs.brier) == pytest.approx((0.25**2, 0.25))


def test_deciles_do_not_sort_equal_forecasts_by_their_result():
    bins = deciles([predicted((0.5, 0.5), index % 2) for index in range(100)], ())
    assert bins == [(10, 0.5, 0.5)] * 10


@pytest.mark.parametrize("games", [400, 30_000])
def test_interval_of_a_mean_is_as_wide_as_theory_says(games):
    values = noise(games)
    found = mean_interval(values)
    assert (found.estimate, found.games) == (pytest.approx(values.mean()), games)
    assert found.high - found.low == pytest.approx(2 * 1.96 * values.std() / math.sqrt(games), rel=0.07)


def test_ten_bets_on_each_game_are_no_surer_than_one():
    values = noise(100)
    assert mean_interval(values.repeat(10), np.arange(100).repeat(10)) == pytest.approx(mean_interval(values))


def test_return_is_profit_over_stake_and_one_game_has_no_interval():
    assert ratio_interval([Decimal(3), Decimal(-1)], [Decimal(9), Decimal(1)]).estimate == 0.2
    assert ratio_interval([1, 2], [1, 1], ["A", "A"]) is None


@pytest.mark.parametrize(("games", "look"), [(199, None), (200, 200), (399, 200), (400, 400), (5000, 800)])
def test_gate_is_judged_only_at_its_looks(games, look):
    verdict = judge([-0.1] * games)
    assert (verdict and (verdict.games, verdict.cleared)) == (look and (look, True))


@pytest.mark.parametrize(("standard_errors", "cleared"), [(-2.0, False), (-2.25, True), (3, False)])
def test_gate_needs_98_3_percent_on_the_models_side(standard_errors, cleared):
    values = noise(200)
    values = (values - values.mean()) / values.std() + standard_errors / math.sqrt(200)
    assert judge(list(values)).cleared is cleared


def test_games_after_a_look_wait_for_the_next_which_can_close_the_gate_again():
    record = [-0.01] * 200 + [0.5] * 200
    assert judge(record[:399]).cleared
    assert not judge(record).cleared


def test_gate_that_is_not_due_does_not_import_numpy():
    code = "import sys, strategy.evaluation.promotion as p; p.judge([0.0]); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
