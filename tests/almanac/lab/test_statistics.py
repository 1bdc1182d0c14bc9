from itertools import combinations, product

import numpy as np
import polars as pl
import pytest
from scipy import stats

from almanac.lab.comebacks import comebacks
from almanac.lab.contrast import Contrast, Strata, judge
from almanac.lab.families.fatigue import conditions
from almanac.lab.families.streaks import chance_of_streak
from almanac.lab.games import prepare, sides
from almanac.lab.inference import correlation_p, ratio_interval, two_sided
from almanac.lab.measures import COLUMN, RUNS, WINS
from almanac.lab.scan import q_values
from tests.almanac.lab.league import PARKS, league


def test_a_groups_moments_equal_those_of_every_permutation():
    values = np.array([0, 0, 0, 1, 1, 2, 7, 0, 3.0])
    table = pl.DataFrame({"year": 1950, "chosen": [True] * 3 + [None] * 6})
    sums = Contrast(Strata(table, values[:, None], []), ["chosen"]).seasons
    every = np.array([sum(group) for group in combinations(values, 3)])
    assert sums.excess.item() == pytest.approx(values[:3].sum() - every.mean())
    assert sums.variance.item() == pytest.approx(every.var())
    assert sums.third.item() == pytest.approx(stats.moment(every, 3))
    assert sums.effect.item() == pytest.approx(values[:3].mean() - values[3:].mean())


def test_groups_whose_games_move_together_do_not_pass_too_often():
    rng = np.random.default_rng(0)
    group, year, _ = np.indices((200, 6, 20)).reshape(3, -1)
    values = rng.normal(size=len(group)) + rng.normal(0, 0.5, (200, 6))[group, year]
    table = pl.DataFrame({"year": year, "group": group})
    p = judge(Contrast(Strata(table, values[:, None], []), ["group"])).p
    assert 0.02 < (p < 0.05).mean() < 0.08


@pytest.mark.parametrize("count", [15, 20, 25])
def test_high_count_of_something_rare_is_not_made_surer_than_it_is(count):
    exact = stats.poisson.sf(count - 0.5, 5) + stats.poisson.sf(count + 0.5, 5)
    assert exact <= two_sided(np.array((count - 5) / 5**0.5), 5**-0.5) < 30 * exact


def test_permuted_correlation_agrees_with_the_t_test_far_beyond_its_draws():
    rng = np.random.default_rng(0)
    first, noise = stats.zscore(rng.normal(size=(2, 2000)), axis=1)
    second = 0.12 * first + noise
    expected = stats.pearsonr(first, second).pvalue
    assert expected < 1e-4
    assert abs(np.log10(correlation_p(first, second, rng) / expected)) < 1


def test_interval_from_three_seasons_that_agree_is_as_wide_as_their_error():
    interval = ratio_interval(np.full(3, 10.0), np.full(3, 20.0), error=0.1)
    assert interval(np.random.default_rng(0)) == pytest.approx((0.304, 0.696))


def test_one_familys_discoveries_do_not_buy_anothers():
    p = np.concatenate([np.full(500, 1e-12), [0.002], np.linspace(0.1, 1, 499)])
    assert q_values(p, np.zeros(1000, int))[500] < 0.05
    assert q_values(p, np.repeat([0, 1], 500))[500] > 0.5


@pytest.mark.parametrize("length", [1, 2, 3, 6])
def test_chance_of_a_streak_equals_a_count_of_all_orders(length):
    orders = [order for order in map("".join, product("WL", repeat=10)) if order.count("W") == 6]
    assert chance_of_streak(length, 6, 10) == pytest.approx(
        np.mean(["W" * length in each for each in orders])
    )


def test_residuals_lose_the_era_and_the_park_and_keep_a_clubs_season():
    extra = 3 * (pl.col("year") == 1922) + 2 * (pl.col("home") == "DET")
    logs = league(1920, 1925).with_columns(
        pl.col(f"{side}_walks") + extra + 4 * ((pl.col(side) == "BOS") & (pl.col("year") == 1924))
        for side in ("away", "home")
    )
    games = prepare(logs, PARKS, 0)

    def mean(values, **where):
        return values[games.where(**where), COLUMN["walks"]].mean()

    assert abs(mean(games.residual, year=1922)) < 0.15
    assert mean(games.adjusted, park="DET01") > 1.5
    assert abs(mean(games.residual, park="DET01")) < 0.2
    assert mean(games.residual, club="BOS", year=1924) > 2
    assert abs(mean(games.in_season, club="BOS", year=1924)) < 0.02


def test_forfeit_counts_as_its_result_and_a_short_game_only_as_a_result():
    row = pl.int_range(pl.len())
    logs = league(1920, 1920).with_columns(
        forfeit=pl.when(row == 0).then(pl.lit("V")),
        outs=pl.when(row == 1).then(42).otherwise(54),
        home_runs=pl.when(row < 2).then(30).otherwise("home_runs"),
    )
    observed = prepare(logs, PARKS, 0).observed[:4]
    assert observed[:, WINS].tolist() == [1, 0, 0, 1]
    assert np.isnan(observed[:, RUNS]).all()


def test_statistic_that_a_season_often_lacks_is_left_out_of_it():
    lacking = (pl.col("year") == 1920) & (pl.col("home") == "BOS")
    games = prepare(
        league(1920, 1921).with_columns(home_strikeouts=pl.when(~lacking).then("home_strikeouts")), PARKS, 0
    )
    unknown = np.isnan(games.observed[:, COLUMN["strikeouts"]])
    assert (unknown == (games.year == 1920)).all()


def test_rest_and_travel_follow_from_a_clubs_previous_game():
    logs = (
        league(1920, 1920)
        .filter(away="BOS")
        .head(4)
        .with_columns(
            date=pl.date(1920, 5, pl.Series([1, 2, 2, 4])),
            number=pl.Series([0, 1, 2, 0]),
            night=pl.Series([True, False, False, False]),
            park=pl.Series(["LOS03", "NYC16", "NYC16", "CHI10"]),
        )
    )
    states = [
        {name for name, on in row.items() if on} for row in conditions(sides(logs))[::2].rows(named=True)
    ]
    assert states == [
        set(),
        {
            "in a day game after a night game",
            "in a new city with no day off",
            "just after travelling two or more time zones east",
        },
        {"in the second game of a doubleheader"},
        {"after a day off"},
    ]


def test_comebacks_count_each_side_that_bats_one_down_in_the_ninth():
    quiet = [0] * 7
    lines = [
        (1910, [0, *quiet, 0], [1, *quiet], False),  # The visitors fail.
        (1910, [0, *quiet, 2], [1, *quiet, 2], False),  # They go ahead, and then the home club wins.
        (1910, [2, *quiet, 0], [0, *quiet, 0], False),  # Two down.
        (1960, [1, *quiet, 0], [0, *quiet, 3], True),  # The home club bats first, and wins.
        (1960, [1, 0, 0, 0, 0], [0, 0, 0, 0, 0], False),  # Rained out.
    ]
    logs = pl.DataFrame(lines, ["year", "away_innings", "home_innings", "home_bats_first"], orient="row")
    eras = comebacks(logs.with_columns(forfeit=None)).eras
    assert [(era.first_year, era.chances, era.wins) for era in eras] == [(1910, 3, 1), (1960, 1, 1)]
