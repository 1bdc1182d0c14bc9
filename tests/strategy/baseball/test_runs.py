"""Every game here is synthetic."""

from collections import Counter
from datetime import date, timedelta

import numpy as np
import pytest
from msgspec.structs import replace

from sports.baseball.records import Batting, Result, Weather
from strategy.baseball.ratings import Ratings
from strategy.baseball.runs.conditions import WRIGLEY_FIELD, Conditions, Setting, update
from strategy.baseball.runs.fit import innings_batted, regress
from strategy.baseball.runs.model import RunsModel, play_out, read_sides
from strategy.baseball.runs.score import Shape, final_score, negative_binomial
from strategy.modelfile import thaw
from tests.ballgames import OPENING_DAY, batting, finished, matchup

PLAIN = Shape(level=1, one_run=1)


def mean(chances):
    return sum(count * chance for count, chance in enumerate(chances))


def played(first, last, innings, runner, dice, games=60_000):
    """Final scores, inning by inning, by the rules of baseball."""

    def turn(rate, extra):
        runs = dice.negative_binomial(rate / 9 / PLAIN.dispersion, 1 / (1 + PLAIN.dispersion), games)
        return runs + (runner and extra) * ((runs > 0) | (dice.random(games) < PLAIN.runner))

    top, bottom, going = np.zeros(games, int), np.zeros(games, int), np.ones(games, bool)
    for inning in range(1, 20):
        top += going * turn(first, inning > innings)
        if inning < innings:
            bottom += turn(last, False)
            continue
        going &= bottom <= top
        bottom += going * turn(last, inning > innings)
        margins = 1 + dice.choice(4, games, p=PLAIN.walk_offs)
        bottom = np.where(going & (bottom > top), top + margins, bottom)
        going &= bottom == top
    return top, bottom


@pytest.mark.parametrize(("innings", "runner"), [(9, False), (9, True), (7, True)])
def test_joint_distribution_agrees_with_games_played_inning_by_inning(innings, runner):
    top, bottom = played(3.9, 5.1, innings, runner, np.random.default_rng(0))
    score = final_score(3.9, 5.1, PLAIN, innings, runner)
    for chances, counts in (
        (score.total, top + bottom),
        (score.first_by, top - bottom),
        (score.last_by, bottom - top),
    ):
        seen = Counter(counts.tolist())
        assert chances[1:] == pytest.approx(
            [seen[runs] / len(top) for runs in range(1, len(chances))], abs=0.004
        )


@pytest.mark.parametrize("rates", [(0.5, 0.5), (4.4, 4.6), (2, 9), (12, 11)])
def test_chances_add_up_and_no_game_ends_level(rates):
    score = final_score(*rates, Shape())
    assert sum(score.total) == pytest.approx(1) == sum(score.first_by) + sum(score.last_by)
    assert score.total[0] == score.first_by[0] == score.last_by[0] == 0
    assert min(*score.total, *score.first_by, *score.last_by) >= 0


def test_batting_last_wins_no_more_games_but_wins_them_by_less():
    score = final_score(4.5, 4.5, PLAIN)
    assert sum(score.last_by) == pytest.approx(0.5, abs=0.001)
    assert sum(score.last_by[2:]) < sum(score.first_by[2:]) - 0.05


def test_close_games_are_made_rarer_by_the_shape():
    plain, shaped = (final_score(4.5, 4.5, shape) for shape in (PLAIN, Shape()))
    assert shaped.first_by[1] + shaped.last_by[1] < plain.first_by[1] + plain.last_by[1] - 0.02


def test_negative_binomial_has_the_mean_and_variance_asked_for():
    chances = negative_binomial(4.5, 1.2, 80)
    assert mean(chances) == pytest.approx(4.5)
    assert sum((runs - 4.5) ** 2 * chance for runs, chance in enumerate(chances)) == pytest.approx(4.5 * 2.2)


def test_free_runner_came_in_2020_and_stays_out_of_the_postseason():
    def total(year, **more):
        return play_out(4.5, 4.5, PLAIN, matchup(day=date(year, 9, 30), **more)).total

    assert total(2019) == total(2020, postseason=True)
    assert mean(total(2020)) > mean(total(2019)) + 0.05


def test_home_side_that_bats_first_takes_the_visitors_part():
    usual, swapped = play_out(4, 5, PLAIN, matchup()), play_out(5, 4, PLAIN, matchup(home_bats_first=True))
    assert (swapped.home_by, swapped.away_by) == (usual.away_by, usual.home_by)


def test_weather_is_measured_against_the_parks_own_and_unknown_or_absurd_weather_is_usual():
    state = Conditions()
    for day in range(400):
        update(
            state,
            finished(matchup(day=OPENING_DAY + timedelta(day), weather=Weather(90, 10.0)), 1, 2),
            Ratings(),
        )
    assert state.setting(matchup(weather=Weather(90, 10.0))) == pytest.approx([0] * 5, abs=0.02)
    assert state.setting(matchup(weather=Weather(70, 0.0))) == pytest.approx([-2, -1, 0, 0, 0], abs=0.02)
    assert state.setting(matchup(park=WRIGLEY_FIELD, weather=Weather(None, 15.0))).wrigley_wind == 1.5
    for weather in (Weather(), Weather(720, 88.0), Weather(7, -88.0)):
        assert state.setting(matchup(weather=weather, umpire="unseen")) == Setting(0, 0, 0, 0, 0)


def test_umpire_who_calls_walks_adds_runs_and_one_who_calls_strikeouts_takes_them():
    state = Conditions()
    for umpire, result in [("tight", Result.WALK), ("wide", Result.STRIKEOUT)] * 50:
        game = finished(matchup(umpire=umpire), 1, 2)
        turns = batting(game.matchup.away, game.matchup.home, [result] * 6 + [Result.OUT] * 30, 1)
        update(state, replace(game, away=turns), Ratings())
    assert (
        state.setting(matchup(umpire="tight")).umpire
        > 0.1
        > -0.1
        > state.setting(matchup(umpire="wide")).umpire
    )


@pytest.mark.parametrize(("year", "innings"), [(2019, 9), (2021, 9), (2021, 7)])
def test_level_played_out_under_the_same_rules_gives_back_the_scores_it_learned(year, innings):
    state, game = Conditions(), finished(matchup(day=date(year, 6, 1), innings=innings), 4, 5 * innings // 9)
    for _ in range(1500):
        update(state, game, Ratings())
    level = read_sides(Ratings(), state, game.matchup).usual
    total = mean(play_out(level, level, Shape(), game.matchup).total)
    assert total == pytest.approx(game.away.runs + game.home.runs, abs=0.02)


def test_before_any_game_every_side_is_average():
    sides = read_sides(Ratings(), Conditions(), matchup())
    assert (sides.usual, any(sides.away[1:])) == (sides.league, False)


def test_game_with_only_a_score_is_applied():
    state, game = Conditions(), finished(matchup(umpire="someone", postseason=True), 1, 2)
    update(state, replace(game, away=Batting(1, ()), home=Batting(2, ())), Ratings())
    assert (state.through, state.umpires) == (OPENING_DAY, {})
    assert state.setting(matchup()).postseason > 0


@pytest.mark.parametrize(
    ("runs", "last_innings", "year", "expected"),
    [
        ((2, 1), (9, 9), 2019, (9, 9)),
        ((1, 2), (9, 8), 2019, (9, 8)),
        ((1, 2), (9, 9), 2019, (9, 8)),
        ((1, 2), (6, 6), 2019, (6, 6)),
        ((2, 1), (10, 10), 2019, (10, 10)),
        ((1, 2), (10, 10), 2021, (11.2, 10.2)),
    ],
)
def test_innings_batted_allow_for_walk_offs_and_the_free_runner(runs, last_innings, year, expected):
    game = finished(matchup(day=date(year, 6, 1)), *runs)
    away, home = (
        Batting(side.runs, (replace(side.appearances[-1], inning=inning),))
        for side, inning in zip((game.away, game.home), last_innings, strict=True)
    )
    assert innings_batted(replace(game, away=away, home=home)) == pytest.approx(expected)


def test_regression_recovers_rates_although_a_side_that_scores_bats_less():
    dice, games = np.random.default_rng(1), 60_000
    term = dice.normal(size=games)

    def runs(innings):
        return dice.negative_binomial(4.5 * np.exp(0.1 * term) * innings / 9 / 1.2, 1 / 2.2)

    eight = runs(8)
    ninth = eight < 5
    table = np.column_stack([eight + ninth * runs(1), 4.5 * (8 + ninth) / 9, np.ones(games), term, 0 * term])
    weights, dispersion = regress(table)
    assert weights == pytest.approx((0, 0.1, 0), abs=0.007)
    assert dispersion == pytest.approx(1.2, abs=0.05)


def test_shipped_files_were_fitted_together_and_a_warm_gale_raises_the_total():
    model, ratings = thaw("runs", RunsModel).model, thaw("ratings", Ratings).model
    conditions = thaw("conditions", Conditions).model
    assert (model.method, conditions.through) == (ratings.method, ratings.through)

    def total(weather):
        game = matchup(day=ratings.through, park=WRIGLEY_FIELD, weather=weather)
        return mean(model.chances(read_sides(ratings, conditions, game), game).total)

    assert total(Weather(45, -15.0)) + 1 < total(Weather()) < total(Weather(90, 15.0)) - 1
