"""Every match here is synthetic."""

import math
from datetime import date, timedelta
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy import optimize, stats

from sports.football.records import PINNACLE, Appearance, Host, Market, Match, Odds, Pair
from strategy.football import dixoncoles, squads, tallies
from strategy.football.grid import Grid, Rates, handicap
from strategy.football.implied import implied_rates
from strategy.football.model import Corners, Method
from strategy.football.model_state import History, features_before
from strategy.modelfile import thaw

METHOD = thaw("football", Method).model
OPENING = date(2024, 8, 1)
QUALITY = {"A": 0.4, "B": 0.1, "C": -0.1, "D": -0.4}
RATES = st.builds(Rates, st.floats(0.3, 3.5), st.floats(0.3, 3.5), st.floats(-0.15, 0.05))


def truth(home, away):
    lead = QUALITY[home] - QUALITY[away]
    return Rates(1.5 * math.exp(lead), 1.1 * math.exp(-lead), -0.075)


def odds(rates):
    grid = Grid(rates)
    over = sum(grid.totals()[3:])
    return (
        Odds(Market.MATCH, PINNACLE, True, tuple(1 / chance for chance in grid.outcomes())),
        Odds(Market.GOALS, PINNACLE, True, (1 / over, 1 / (1 - over)), 2.5),
    )


def league(rounds, *, priced=True):
    random = np.random.default_rng(1)
    return [
        Match(
            pool="X1",
            day=OPENING + timedelta(days=2 * number),
            home=home,
            away=away,
            goals=Pair(*random.poisson(truth(home, away)[:2]).tolist()),
            odds=odds(truth(home, away)) if priced else (),
        )
        for number, (home, away) in enumerate([*permutations(QUALITY, 2)] * rounds)
    ]


def strengths(matches, pool="X1", day=None):
    (features,) = features_before(
        METHOD, History(pool, matches), [day or matches[-1].day + timedelta(days=1)]
    )
    return features.strengths


def test_low_scores_carry_dixon_and_coless_factors():
    grid = Grid(Rates(1.5, 1.2, -0.1))
    factors = {(0, 0): 1.18, (0, 1): 0.85, (1, 0): 0.88, (1, 1): 1.1, (2, 1): 1}
    for score, factor in factors.items():
        assert grid.chance(*score) == pytest.approx(factor * stats.poisson.pmf(score, (1.5, 1.2)).prod())


@given(st.builds(Rates, st.floats(0.01, 14), st.floats(0.01, 14), st.floats(-0.6, 0.6)))
def test_markets_of_one_grid_agree_even_in_a_mismatch(rates):
    grid = Grid(rates)
    home, draw, away = grid.outcomes()
    assert min(grid.totals()) >= 0
    assert home + draw + away == pytest.approx(1)
    assert handicap(grid.margins(), -0.5) == pytest.approx(home)
    assert handicap(grid.margins(), 0.5) == pytest.approx(home + draw)
    assert handicap(grid.margins(), 0) == pytest.approx(home / (home + away))
    assert handicap(grid.margins(), -0.25) == pytest.approx(home / (home + away + draw / 2))
    assert grid.both_score() <= sum(grid.totals()[2:]) + 1e-12


@given(RATES)
def test_fair_odds_give_back_the_rates_that_made_them(rates):
    (found,) = implied_rates([replace(league(1)[0], odds=odds(rates))])
    assert found == pytest.approx(rates, abs=1e-3)


def test_odds_that_no_grid_can_give_imply_nothing_and_spoil_no_others():
    first, second, third = league(1)[:3]
    absurd = replace(first, odds=(Odds(Market.MATCH, PINNACLE, True, (2.02, 100, 2.02)),))
    assert implied_rates([absurd, replace(second, odds=()), third]) == [
        None,
        None,
        pytest.approx(truth("A", "D"), abs=1e-4),
    ]


def test_newton_finds_the_same_maximum_as_a_general_optimiser_with_neutral_grounds_and_weights():
    matches = [replace(m, host=list(Host)[at % 5 % 3]) for at, m in enumerate(league(10, priced=False))]
    weights = np.linspace(0.3, 1, len(matches))
    fitted = dixoncoles.fit(matches, weights)

    def loss(values):
        base, home, rho, *rest = values
        teams = {
            name: replace(fitted.teams[name], attack=rest[at], leak=rest[4 + at])
            for at, name in enumerate(QUALITY)
        }
        return score(replace(fitted, base=base, home=home, rho=rho, teams=teams))

    def score(found):
        return -weights @ [
            math.log(Grid(found.rates(m.home, m.away, m.host)).chance(*m.goals) + 1e-12) for m in matches
        ]

    assert score(fitted) == pytest.approx(
        optimize.minimize(
            loss, np.zeros(11), bounds=[(-0.9, 0.9)] * 2 + [(-0.2, 0.2)] + [(-0.7, 0.7)] * 8
        ).fun,
        abs=1e-3,
    )


def test_side_that_has_never_conceded_is_still_given_a_chance_of_doing_so():
    debut = Match(pool="X1", day=date(2025, 1, 1), home="New", away="A", goals=Pair(3, 0))
    matches = [*league(5), debut]
    assert 0.1 < dixoncoles.fit(matches, [1] * len(matches)).rates("New", "B").away < 0.4


@pytest.mark.parametrize(("priced", "rounds", "within"), [(True, 3, 0.1), (False, 30, 0.3)])
def test_filter_learns_the_true_rates_quickly_from_odds_and_slowly_from_goals(priced, rounds, within):
    found = strengths(league(rounds, priced=priced))
    assert found.rates("A", "D")[:2] == pytest.approx(truth("A", "D")[:2], rel=within)


def test_club_that_outshoots_its_odds_is_marked_up():
    *past, last = league(3)
    quiet, dominant = (strengths([*past, replace(last, shots=Pair(shots, 10))]) for shots in (5, 30))
    assert dominant.rates(last.home, "A").home > quiet.rates(last.home, "A").home


def test_newcomer_is_below_average_in_a_top_division_and_average_in_a_lower_one():
    top, lower = (strengths(league(4), pool).newcomer for pool in ("E0", "E1"))
    assert top.attack - top.leak < -0.3
    assert lower.attack - lower.leak == pytest.approx(0, abs=0.05)


def test_club_that_missed_a_season_is_new_again_but_a_long_break_forgets_nobody():
    matches = league(12)
    assert (
        "D"
        not in strengths([m for at, m in enumerate(matches) if at < 24 or "D" not in (m.home, m.away)]).teams
    )
    assert set(strengths(matches, day=OPENING + timedelta(days=900)).teams) == set(QUALITY)


def test_newcomers_linked_to_the_league_only_by_blanks_still_give_a_grid():
    blanks = [("New", "A", Pair(3, 0)), ("B", "Old", Pair(2, 0)), ("New", "Old", Pair(4, 0))]
    matches = league(5) + [
        Match(pool="X1", day=date(2025, 1, 1), home=h, away=a, goals=g) for h, a, g in blanks
    ]
    fitted = dixoncoles.fit(matches, [1] * len(matches))
    runaway = replace(fitted, teams=fitted.teams | {"New": replace(fitted.teams["New"], attack=9)})
    for found in (fitted, runaway):
        assert sum(Grid(found.rates("New", "Old")).outcomes()) == pytest.approx(1)


def squad_of(names, matches=20):
    clubs = {}
    for _ in range(matches):
        side = [
            Appearance(OPENING, "A", str(at), name, "M", 90, 0, 0.1, at == 0) for at, name in enumerate(names)
        ]
        squads.update(clubs, side)
    return clubs


ELEVEN = ["Taker", "Núñez", *"CDEFGHIJK"]


def test_goal_shares_favour_the_penalty_taker_and_leave_room_for_own_goals():
    shares = squad_of(ELEVEN)["A"].goal_shares(ELEVEN)
    assert shares["Taker"] - shares["C"] == pytest.approx(squads.PENALTIES, abs=0.005)
    assert 0.9 < sum(shares.values()) <= 1 - squads.OWN_GOALS


def test_names_match_without_accents_but_never_loosely_or_when_two_players_share_one():
    squad = squad_of([*ELEVEN, "C"])["A"]
    assert set(ELEVEN[:3]) - set(squad.starters(ELEVEN)) == {"C"}
    assert "NUNEZ" in squad.starters(["NUNEZ", "D. Nunez"])
    assert squad.selection(["W", "X", "Y", "Z", *ELEVEN[4:]]) is None


def test_player_who_moves_keeps_his_record_but_not_the_penalties():
    clubs = squad_of(ELEVEN)
    squads.update(clubs, [Appearance(OPENING, "B", "0", "Taker", "M", 90, 0, 0.1, 0)])
    assert "0" not in clubs["A"].players
    assert (clubs["B"].players["0"].nineties > 10, clubs["B"].players["0"].duty) == (True, 0)


def test_corners_are_negative_binomial_about_the_shrunk_rates():
    tally = tallies.Tally()
    for _ in range(10):
        tally.update("A", "B", Pair(8, 6))
        tally.update("C", "D", Pair(3, 3))
    mean = tally.expected("A", "X")
    assert tally.average < mean < 12
    found = tallies.corners(tally, "A", "X", Rates(1.5, 1.2, 0), Corners((0, 1, 0, 0), 0.05))
    assert found == pytest.approx(stats.nbinom.pmf(range(len(found)), 20, 20 / (20 + mean)))
