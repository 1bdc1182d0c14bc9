"""The ratings' update and the winner's scorer, on synthetic games."""

import copy
import subprocess
import sys
from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sports.baseball.records import Batting, Result, Team
from strategy.baseball.features import Features
from strategy.baseball.method import Method
from strategy.baseball.pregame import before_each, known_at
from strategy.baseball.ratings import Ratings, update
from strategy.baseball.winner import WinnerModel, layer, p_home
from strategy.forecast import Layer
from strategy.modelfile import freeze, thaw
from tests.ballgames import OPENING_DAY, batting, finished, matchup, seasons, team

YEAR = OPENING_DAY.year
MODEL = thaw("winner", WinnerModel).model
JUDGE, SKENES = 592450, 694973


def rated(games, **start):
    state = Ratings(**start)
    for game in games:
        update(state, game)
    return state


@pytest.fixture
def state():
    return rated(seasons([YEAR], 40))


def test_first_plate_appearance_moves_a_batter_by_its_surprise_over_his_weight():
    meeting = matchup()
    homer = batting(meeting.away, meeting.home, [Result.HOME_RUN], 1)
    state = rated([replace(finished(meeting, 0, 0), away=homer)])
    # A home run, leading off, less the league's level, a newcomer on the mound, the road and the hands.
    made = 1.16 + 0.008 - 0.12 - (0.02 - 0.004 - 0.02)
    assert state.batters[101].runs == pytest.approx(-0.039 + (made + 0.039) / (166 - 165 / 1600))


def test_clubs_are_rated_in_the_order_of_their_true_strength(state):
    chances = [p_home(MODEL, state, matchup("TOR", club)) for club in ("BOS", "NYY", "TB")]
    assert chances == sorted(chances, reverse=True)
    assert chances[-1] > 0.5


def test_same_results_earn_more_against_a_better_pitcher(state):
    easier = copy.deepcopy(state)
    easier.pitchers[210].runs += 0.05
    for each in (state, easier):
        update(each, finished(matchup(), 3, 2))
    assert state.batters[101].runs > easier.batters[101].runs


def test_park_where_both_sides_score_is_rated_above_the_league():
    games = [
        finished(matchup(*clubs, OPENING_DAY + timedelta(day)), runs, runs)
        for day in range(30)
        for clubs, runs in ((("BOS", "NYY"), 7), (("NYY", "BOS"), 2))
    ]
    features = Features(rated(games), YEAR)
    assert features.level(200) > features.level(999) > features.level(100)


def test_reliever_who_pitches_for_another_club_leaves_his_old_bullpen(state):
    state.pitchers[211].runs = -0.2
    before = Features(state, YEAR).bullpen(team("NYY"))
    game = finished(matchup("TB", "TOR"), 1, 2)
    traded = tuple(
        replace(turn, pitcher=211) if turn.pitcher == 411 else turn for turn in game.away.appearances
    )
    update(state, replace(game, away=Batting(1, traded)))
    assert before < -0.1
    assert Features(state, YEAR).bullpen(team("NYY")) == pytest.approx(Method().new_reliever)


def test_lineup_does_better_against_a_starter_of_the_other_hand(state):
    same = Features(state, YEAR).attacks(matchup())[0].platoon
    state.pitchers[210].left, state.pitchers[210].split = True, 0.0
    assert same < Features(state, YEAR).attacks(matchup())[0].platoon == 0


def test_older_player_loses_more_over_a_winter():
    game = finished(matchup(), 3, 2)
    young, old = (Features(rated([game], births={101: YEAR - age}), YEAR + 1).batter(101) for age in (22, 36))
    assert young.runs - old.runs == pytest.approx(14 * 0.0011)


@pytest.mark.parametrize("winters", [1, 2])
def test_forecast_before_a_season_starts_equals_one_after_its_first_game_elsewhere(state, winters):
    day = date(YEAR + winters, 4, 1)
    before = Features(state, day.year).attacks(matchup(day=day))
    update(state, finished(matchup("TB", "TOR", day), 1, 2))
    for was, now in zip(before, Features(state, day.year).attacks(matchup(day=day)), strict=True):
        assert now._replace(bullpen=0) == pytest.approx(was._replace(bullpen=0))
        assert now.bullpen == pytest.approx(was.bullpen, abs=0.05)


def test_players_long_gone_are_forgotten(state):
    update(state, finished(matchup("TB", "TOR", date(YEAR + 5, 4, 1)), 1, 2))
    assert 101 not in state.batters and 211 not in state.pitchers
    assert 0.4 < p_home(MODEL, state, matchup(day=date(YEAR + 5, 4, 2))) < 0.6


@pytest.mark.parametrize("which", Layer)
@pytest.mark.parametrize("year", [YEAR, YEAR + 2])
def test_forecast_leaves_the_ratings_as_they_were(state, which, year):
    before = freeze(state)
    strangers = Team(club="SEA", starter=1, lineup=tuple(range(2, 11)))
    p_home(MODEL, state, known_at(which, replace(matchup(day=date(year, 5, 1), park=5), away=strangers)))
    assert freeze(state) == before


def test_sides_that_nothing_is_known_of_get_the_home_edge():
    unknown = replace(matchup(), away=Team(club="A"), home=Team(club="B"))
    assert p_home(MODEL, Ratings(), unknown) == pytest.approx(0.534, abs=0.005)


def test_unposted_lineup_is_projected_from_the_latest_ones(state):
    early = known_at(Layer.EARLY, matchup())
    half = replace(early, home=team("NYY"))
    assert p_home(MODEL, state, early) == pytest.approx(p_home(MODEL, state, matchup()))
    assert [layer(each) for each in (early, half, matchup())] == [Layer.EARLY, Layer.EARLY, Layer.CONFIRMED]


def test_order_of_one_days_games_hardly_matters(state):
    day = date(YEAR, 6, 1)
    games = [finished(matchup("BOS", "TB", day), 9, 1), finished(matchup("TOR", "NYY", day), 0, 7)]
    other = copy.deepcopy(state)
    for first, second in zip(games, reversed(games), strict=True):
        update(state, first)
        update(other, second)
    assert p_home(MODEL, state, matchup()) == pytest.approx(p_home(MODEL, other, matchup()), abs=1e-4)


def test_game_from_last_season_applied_late_neither_ages_anyone_nor_turns_the_clock_back(state):
    through, idle = state.through, copy.copy(state.batters[301])
    update(state, finished(matchup(day=date(YEAR - 1, 9, 1)), 1, 2))
    update(state, finished(matchup(day=through), 1, 2))
    assert (state.through, state.batters[301]) == (through, idle)


def test_score_alone_moves_only_the_clubs(state):
    players, before = freeze([state.batters, state.pitchers]), p_home(MODEL, state, matchup())
    bare = replace(matchup(), away=Team(club="BOS"), home=Team(club="NYY"))
    update(state, replace(finished(matchup(), 0, 0), matchup=bare, away=Batting(0, ()), home=Batting(9, ())))
    assert freeze([state.batters, state.pitchers]) == players
    assert before < p_home(MODEL, state, matchup()) < before + 0.02


@given(st.lists(st.tuples(st.integers(0, 36), st.integers(0, 36), st.integers(-400, 800)), max_size=8))
def test_any_games_in_any_order_leave_a_probability(results):
    games = [finished(matchup(day=OPENING_DAY + timedelta(days)), away, home) for away, home, days in results]
    assert 0 <= p_home(MODEL, rated(games), matchup()) <= 1


def test_frozen_ratings_carry_on_as_if_never_stored(state, tmp_path):
    (tmp_path / "ratings.json").write_bytes(freeze(state))
    stored = thaw("ratings", Ratings, tmp_path).model
    for each in (state, stored):
        update(each, finished(matchup(day=date(YEAR + 1, 4, 1)), 4, 2))
    assert stored == state


def test_games_are_shown_only_what_had_ended_on_earlier_days():
    days = [OPENING_DAY + timedelta(count) for count in range(4)]
    suspended = finished(matchup("TB", "TOR", days[0]), 1, 2, ended=days[2])
    first, second = (finished(matchup(day=days[1], number=number), 1, 2) for number in (1, 2))
    third, last = (finished(matchup(day=day), 1, 2) for day in days[2:])
    games = [last, third, second, first, suspended]

    def known(lag):
        seen = []
        return [(game, len(seen)) for game in before_each(games, seen.append, lag)], len(seen)

    assert known(0) == ([(suspended, 0), (first, 0), (second, 0), (third, 2), (last, 4)], 5)
    assert known(1) == ([(suspended, 0), (first, 0), (second, 0), (third, 0), (last, 2)], 5)


def test_shipped_files_agree_with_each_other_and_know_the_stars():
    state = thaw("ratings", Ratings).model
    assert state.method == MODEL.method == Method()
    assert state.through == MODEL.last
    assert max(state.batters, key=lambda key: state.batters[key].runs) == JUDGE
    assert state.pitchers[SKENES].runs < -0.03


def test_scoring_imports_nothing_heavy():
    code = "import sys, strategy.baseball.winner; print({'numpy', 'statsmodels'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
