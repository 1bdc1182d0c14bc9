"""On synthetic games and trials, with the shipped coefficients."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal
from math import exp
from random import Random

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.special import expit
from scipy.stats import binom

from sports.baseball.records import Batting, Result, Team, Weather
from strategy.baseball import ratings
from strategy.baseball.ratings import Ratings
from strategy.baseball.strikeouts import laplace, nuts
from strategy.baseball.strikeouts.convergence import Mixing, NotConverged
from strategy.baseball.strikeouts.effects import Effects, update
from strategy.baseball.strikeouts.laplace import Trials
from strategy.baseball.strikeouts.model import (
    HeldOut,
    StrikeoutModel,
    by_batter,
    distribution,
    hook_terms,
    stake,
)
from strategy.baseball.strikeouts.start import foresee
from strategy.baseball.strikeouts.terms import dot
from strategy.forecast import Layer
from strategy.modelfile import thaw
from tests.ballgames import OPENING_DAY, batting, finished, matchup
from wire.errors import BadInput

MODEL = thaw("strikeouts", StrikeoutModel).model


class Past:
    """Boston at New York every fifth day, seen from New York's starter."""

    def __init__(self, *strikeouts):
        self.effects, self.ratings = Effects(slopes=MODEL.slopes, scales=MODEL.scales), Ratings()
        self.day = OPENING_DAY
        for count in strikeouts:
            self.pitch(count)

    def pitch(self, strikeouts, faced=24, **more):
        game = finished(matchup(day=self.day, **more), 1, 2)
        results = [
            Result.STRIKEOUT if at * strikeouts % faced < strikeouts else Result.OUT for at in range(faced)
        ]
        self.learn(replace(game, away=batting(game.matchup.away, game.matchup.home, results, 0)))
        self.day += timedelta(5)

    def learn(self, game):
        update(self.effects, game)
        ratings.update(self.ratings, game)

    def start(self, **more):
        coming = matchup(**{"day": self.day} | more)
        return foresee(self.effects, self.ratings, coming, coming.home)

    def mean(self, **more):
        return dot(distribution(MODEL, self.start(**more)), range(99))


def test_with_a_fixed_length_and_no_streaks_the_count_is_binomial():
    start = Past().start()._replace(logits=(-1.0,) * 27)
    # The hook comes, all but surely, with the 18th batter.
    hook = tuple({0: -40, 3: 80}.get(at, 0) for at in range(len(MODEL.hook)))
    plain = replace(MODEL, tilt=(), form=0, reprieve=0, hook=hook)
    assert distribution(plain, start) == pytest.approx(binom.pmf(range(22), 18, expit(-1)), abs=1e-12)


def test_distribution_is_what_playing_the_start_out_gives():
    model, start, dice = replace(MODEL, form=0.2, reprieve=-0.4), Past(7, 9).start(), Random(0)
    logits, due = by_batter(start.logits)
    tilt, expected = dot(model.tilt, start.tilt), dot(model.length, start.workload)
    hooks = [dot(model.hook, hook_terms(faced, expected)) for faced in range(1, len(logits) + 1)]

    def play():
        count = 0
        for at, logit in enumerate(logits):
            count += dice.random() * (1 + exp(-logit - tilt - model.form * (count - due[at]))) < 1
            if dice.random() * (1 + exp(-hooks[at] - model.reprieve * (count - due[at + 1]))) < 1:
                break
        return min(count, 21)

    played, pmf = Counter(play() for _ in range(20_000)), distribution(model, start)
    assert sum(pmf) == pytest.approx(1)
    assert pmf == pytest.approx([played[count] / 20_000 for count in range(22)], abs=0.008)


def test_forecast_follows_a_pitchers_strikeouts_part_of_the_way():
    assert 2 < Past(*[2] * 8).mean() < Past(*[5] * 8).mean() < Past(*[11] * 8).mean() < 11


def test_short_outings_and_short_rest_lower_the_forecast():
    regular, opener = Past(*[6] * 6), Past()
    for _ in range(6):
        opener.pitch(1, faced=4)
    assert opener.mean() < regular.mean() / 2
    assert regular.mean(day=regular.day - timedelta(3)) < regular.mean() - 0.5


def test_umpire_is_learnt_and_an_unknown_one_counts_for_nothing():
    past = Past()
    for _ in range(10):
        past.pitch(14, umpire="wide")
        past.pitch(1, umpire="tight")
    assert past.mean(umpire="wide") > past.mean(umpire="new") == past.mean() > past.mean(umpire="tight")
    assert past.mean(weather=Weather(95, 20.0)) != past.mean(weather=Weather(72, 0.0)) == past.mean()


def test_last_confirmed_line_up_stands_in_until_one_is_posted():
    past, bench = Past(5, 5), Team(club="BOS", starter=110, lineup=tuple(range(901, 910)))
    past.learn(finished(replace(matchup(day=past.day), away=bench), 1, 2))
    coming = matchup(day=past.day + timedelta(5))
    usual, last, unposted = (
        foresee(past.effects, past.ratings, game, game.home)
        for game in (replace(coming, away=team) for team in (coming.away, bench, replace(bench, lineup=())))
    )
    assert unposted == last._replace(layer=Layer.EARLY)
    assert last.layer is Layer.CONFIRMED and last.logits != usual.logits


def test_forecast_after_a_winter_ages_the_pitcher_as_the_update_will():
    past = Past(*[10] * 5)
    spring = matchup(day=OPENING_DAY + timedelta(366))
    before = past.start(day=spring.day).tilt.pitcher_effect
    assert before < past.start().tilt.pitcher_effect
    past.learn(replace(finished(spring, 0, 1), away=Batting(0, ()), home=Batting(1, ())))
    assert past.start(day=spring.day).tilt.pitcher_effect == pytest.approx(before)


def test_stake_is_halved_until_the_fifth_start():
    assert [stake(Past(*[5] * starts).start()) for starts in (0, 4, 5)] == [Decimal("0.5"), Decimal("0.5"), 1]


@pytest.mark.parametrize(
    ("change", "margin"),
    [({}, "0"), ({"bias": 0.09}, "0.01"), ({"overs": (0, 0.03)}, "0.01"), ({"starts": 300}, "0.01")],
)
def test_overs_need_another_point_unless_a_held_out_season_shows_no_bias(change, margin):
    season = replace(HeldOut(2031, 4800, 2.2, 0.02, (0.01, -0.01)), **change)
    assert replace(MODEL, held_out=season).over_margin == Decimal(margin)
    assert replace(MODEL, held_out=None).over_margin == Decimal("0.01")


@pytest.fixture(scope="module")
def made_up():
    """Trials, and the slopes and effects that made them."""
    dice = np.random.default_rng(0)
    truth = np.r_[-1.2, 0.3, dice.normal(0, 0.4, 150), dice.normal(0, 0.15, 60)]
    terms, groups = (
        np.c_[np.ones(40_000), dice.normal(size=40_000)],
        dice.integers((150, 60), size=(40_000, 2)).T,
    )
    chance = expit(terms @ truth[:2] + truth[2:][groups[0]] + truth[152:][groups[1]])
    return Trials(1.0 * (dice.random(40_000) < chance), terms, list(groups)), truth


def test_laplace_finds_the_scales_and_knows_its_own_error(made_up):
    trials, truth = made_up
    means, deviations, scales = laplace.laplace(trials)
    assert scales == pytest.approx([0.4, 0.15], rel=0.2)
    assert np.std((means - truth) / deviations) == pytest.approx(1, abs=0.15)
    assert means[1] == pytest.approx(0.3, abs=0.03)


def test_laplace_fit_that_has_not_settled_is_refused(made_up, monkeypatch):
    monkeypatch.setattr(laplace, "_MOST_STEPS", 2)
    with pytest.raises(NotConverged):
        laplace.laplace(made_up[0])


@pytest.mark.parametrize(
    ("mixing", "converged"),
    [
        (Mixing(1.01, 50, 50, 0.9), True),
        (Mixing(1.05, 100, 200, 0.49), True),
        (Mixing(1.051, 900, 900, 0.1), False),
        (Mixing(1.02, 99, 900, 0.1), False),
        (Mixing(1.02, 900, 199, 0.1), False),
        (Mixing(1.02, 900, 900, 0.5), False),
        (Mixing(float("nan"), 900, 900, 0.1), False),
    ],
)
def test_sampler_gives_a_posterior_only_if_every_parameter_has_converged(
    made_up, monkeypatch, mixing, converged
):
    monkeypatch.setattr(nuts, "find_spec", lambda name: True)
    monkeypatch.setattr(nuts, "_sample", lambda trials: np.arange(30.0).reshape(2, 3, 5))
    monkeypatch.setattr(nuts, "_mixing", lambda draws: [Mixing(1.0, 900, 900, 0.1), mixing])
    if converged:
        posterior = nuts.nuts(made_up[0])
        assert (list(posterior.means), list(posterior.scales)) == ([12.5, 13.5, 14.5], [15.5, 16.5])
    else:
        with pytest.raises(NotConverged, match="1 of 2 parameters"):
            nuts.nuts(made_up[0])


def test_sampler_without_its_extra_says_what_to_install(made_up, monkeypatch):
    monkeypatch.setattr(nuts, "find_spec", lambda name: None)
    with pytest.raises(BadInput, match=r"\.\[nuts\]"):
        nuts.nuts(made_up[0])
