"""`--by`, on a synthetic league whose results are drawn from known chances."""

import random
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from statsmodels.stats.multitest import multipletests

from strategy.evaluation.prediction import Prediction
from trader.plugins.study import find_study
from trader.research.biases import break_down

WINNER = SimpleNamespace(outcomes=("home", "away"), opposed=True)
COUNT = SimpleNamespace(outcomes=(), opposed=False, counted="the count")
CLUBS = [f"C{number}" for number in range(20)]
GROUPINGS = ("park", "month", "club", "starter")


def league(seed, games=1500, bias=lambda away, home: 0):
    """`bias` is what the model misses of the home club's chance."""
    draw = random.Random(seed)
    predictions = []
    for number in range(games):
        away, home = draw.sample(CLUBS, 2)
        chance = draw.uniform(0.35, 0.7)
        starters = {
            "away_starter": f"{away}-{draw.randrange(3)}",
            "home_starter": f"{home}-{draw.randrange(3)}",
        }
        predictions.append(
            Prediction(
                game=str(number),
                day=date(2025, 4, 1) + timedelta(number % 180),
                away=away,
                home=home,
                pmf=(chance, 1 - chance),
                actual=int(draw.random() > chance + bias(away, home)),
                facts={"park": f"{home} Park", **starters},
            )
        )
    return predictions


def counts(seed, copies=1):
    """Each game's count is 0, 1 or 2, and is forecast `copies` times over."""
    draw = random.Random(seed)
    return [
        Prediction(
            game=game.game,
            side=str(copy),
            day=game.day,
            away=game.away,
            home=game.home,
            pmf=(0.25, 0.5, 0.25),
            actual=actual,
        )
        for game in league(seed, 400)
        for actual in [draw.choice((0, 1, 1, 2))]
        for copy in range(copies)
    ]


def test_calibrated_model_is_next_to_never_found_wrong():
    scans = [break_down(WINNER, games, by) for games in map(league, range(15)) for by in GROUPINGS]
    assert sum(bias.p < 0.05 for scan in scans for bias in scan.groups) > 40
    assert sum(bool(scan.found) for scan in scans) <= 0.05 * len(scans)


def test_club_that_is_underrated_at_home_and_away_is_found_alone_and_from_its_own_side():
    games = league(1, 4000, lambda away, home: 0.15 * ((home == "C3") - (away == "C3")))
    scan = break_down(WINNER, games, "club")
    assert scan.found == ["C3"]
    assert scan.groups[0].observed - scan.groups[0].forecast == pytest.approx(0.15, abs=0.05)


def test_park_whose_home_edge_is_missed_is_found():
    games = league(2, 4000, lambda away, home: -0.2 * (home == "C7"))
    assert break_down(WINNER, games, "park").found == ["C7 Park"]


def test_forecasts_that_share_a_games_luck_are_no_more_evidence_than_one_of_them():
    single, repeated = (break_down(COUNT, counts(3, copies), "club") for copies in (1, 12))
    assert repeated.found == []
    assert repeated.groups[0].p == pytest.approx(single.groups[0].p, rel=0.5)


def test_forecast_of_one_side_counts_only_for_that_sides_starter():
    facts = {"away_starter": 1, "home_starter": 2}
    starts = [
        Prediction(
            game=str(n),
            side=side,
            day=date.min,
            away="A",
            home="B",
            pmf=(0.5, 0, 0.5),
            actual=actual,
            facts=facts,
        )
        for n in range(30)
        for side, actual in (("away", 2), ("home", n % 2 * 2))
    ]
    scan = break_down(COUNT, starts, "starter")
    assert scan.found == ["1"]
    assert [(bias.games, bias.forecast, bias.observed) for bias in scan.groups] == [(30, 1, 2), (30, 1, 1)]


def test_group_of_few_games_is_counted_and_not_tested():
    scan = break_down(WINNER, league(0, 40), "club")
    assert (scan.groups, scan.too_small) == ([], 20)


def test_handicap_says_that_its_count_is_a_shifted_margin_and_mirrors_it_for_the_visitors():
    pmf = [0.0] * 15 + [0.5, 0.5] + [0.0] * 14
    wins = [
        Prediction(game=str(number), day=date(2025, 9, 1), away="Leeds", home="Fulham", pmf=pmf, actual=17)
        for number in range(20)
    ]
    found = break_down(find_study("handicap"), wins, "club")
    assert found.measure == "the goal margin plus 15, from its own side"
    assert {bias.group: bias.observed for bias in found.groups} == {"Fulham": 17, "Leeds": 13}


def test_rates_are_those_of_statsmodels():
    predictions = league(3, 4000, bias=lambda away, home: 0.2 * (home in CLUBS[:4]))
    groups = break_down(WINNER, predictions, "starter").groups
    expected = multipletests([bias.p for bias in groups], method="fdr_by")[1]
    assert [bias.q for bias in groups] == pytest.approx(expected)
    assert min(expected) < 0.5
