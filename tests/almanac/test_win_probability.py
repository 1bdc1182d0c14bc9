from itertools import product

import numpy as np
import polars as pl
import pytest

from almanac.store import read_table
from almanac.tables import SHIPPED
from almanac.win_probability import OVER, USUAL_SWING, Chain, Rules

HOMER = 0.1
LOADED, TWO_OUT = 7, 16


def rated(chain, cases, **terms):
    """Each case is a half-inning from 0, a state, and the batting side's lead."""
    rules = Rules(**terms)
    rows = pl.DataFrame(list(cases), ["half", "state", "lead"], orient="row")
    side = (pl.col("half") + rules.home_bats_first) % 2
    return chain.rate(rows.with_columns(side=side, **rules._asdict()))


def chance(chain, *case, **rules):
    return rated(chain, [case], **rules)["p_before"].item()


@pytest.fixture(scope="module")
def homers_and_outs():
    """A game in which each batter homers or is out, which can be worked by hand."""
    steps = [step for outs in (0, 8, 16) for step in ((outs, outs, 1, 100), (outs, outs + 8, 0, 900))]
    rows = pl.DataFrame(steps, ["state", "next", "runs", "plays"], orient="row")
    assert rows["next"].max() == OVER
    return Chain(rows.with_columns(year=1950, phase=1, side=0, margin=4), 1950)


@pytest.fixture(scope="module")
def chains():
    transitions = read_table(SHIPPED / "transitions.parquet")
    return {year: Chain(transitions, year) for year in (1968, 1998, 2021)}


def test_last_out_of_the_ninth_is_as_worked_by_hand(homers_and_outs):
    tied = HOMER + (1 - HOMER) / 2
    found = rated(homers_and_outs, [(17, TWO_OUT, 0), (17, TWO_OUT, -1), (17, TWO_OUT, -2), (41, TWO_OUT, 0)])
    assert found["p_before"].to_list() == pytest.approx([tied, HOMER * tied, HOMER**2 * tied, tied])
    swing = HOMER * (1 - tied) + (1 - HOMER) * (tied - 0.5)
    assert found["leverage"][0] == pytest.approx(swing / USUAL_SWING)


def test_lead_in_the_first_is_worth_what_simulated_games_give(homers_and_outs):
    away, home = np.random.default_rng(1).negative_binomial(27, 1 - HOMER, (2, 400_000))
    simulated = np.mean((home > away + 2) + (home == away + 2) / 2)
    assert chance(homers_and_outs, 0, 0, 2) == pytest.approx(simulated, abs=0.003)


def test_chance_never_falls_with_a_run_or_rises_with_an_out(chains):
    halves, states, leads = range(20), range(24), range(-6, 7)
    found = rated(chains[1998], product(halves, states, leads))
    batting = np.where(found["side"] == 1, found["p_before"], 1 - found["p_before"]).reshape(20, 3, 8, 13)
    assert np.diff(batting, axis=3).min() > -1e-12
    assert np.diff(batting, axis=1).max() < 1e-12


def test_seventh_of_a_seven_inning_game_is_the_ninth_of_another(chains):
    short = chance(chains[2021], 13, 0, -1, scheduled_innings=7)
    assert short == pytest.approx(chance(chains[2021], 17, 0, -1))
    assert short < chance(chains[2021], 13, 0, -1) - 0.1


def test_placed_runner_makes_one_run_in_the_tenth_less_safe(chains):
    assert (
        chance(chains[2021], 18, TWO_OUT, 1, placed_runner=True) > chance(chains[2021], 18, TWO_OUT, 1) + 0.15
    )


def test_visitors_walk_off_when_the_home_club_bats_first(chains):
    assert chance(chains[2021], 17, LOADED, 0) > 0.9
    assert chance(chains[2021], 17, LOADED, 0, home_bats_first=True) < 0.1


def test_lead_was_safer_in_1968_than_in_1998(chains):
    assert chance(chains[1968], 8, 0, -2) > chance(chains[1998], 8, 0, -2) + 0.02
