"""The look-ahead check against leaks put in on purpose. All games are synthetic."""

from datetime import timedelta

import pytest

from strategy.forecast import Layer
from tests.trader.research.toy import OPENING, Toy, game, home_share, season
from trader.baseball.archive import store
from trader.plugins.study import Trial
from trader.research.lookahead import probe

SPAN = OPENING, OPENING + timedelta(40)
GAMES = sorted(
    [*season(20), game(20, suspended=3), game(22), game(25, number=1), game(25, number=2), game(30)],
    key=lambda each: (each.ended, each.id),
)


def honest(each, known, everything, trial):
    return home_share(known)


def own_result(each, known, everything, trial):
    return 0.5 + 1e-6 * each.home.runs


def park_factor_of_the_whole_season(each, known, everything, trial):
    return sum(other.home.runs + other.away.runs for other in everything) / len(everything) / 100


def fold_by_first_pitch(each, known, everything, trial):
    return home_share([other for other in everything if other.matchup.day < each.matchup.day])


def other_half_of_doubleheader(each, known, everything, trial):
    same_day = [
        other for other in everything if other.matchup.day == each.matchup.day and other.id != each.id
    ]
    return home_share(known + same_day)


def posted_lineup(each, known, everything, trial):
    return each.matchup.home.lineup[0] / 10


def last_night(each, known, everything, trial):
    return home_share([other for other in everything if other.ended < each.matchup.day])


def leaks(chance, *terms):
    return {found.kind for found in probe(Toy(chance), GAMES, Trial(*SPAN, *terms), 3) if found.leaked}


@pytest.mark.parametrize("terms", [(), (Layer.EARLY, 2)])
def test_honest_study_passes(terms):
    assert leaks(honest, *terms) == set()


@pytest.mark.parametrize(
    ("cheat", "kind"),
    [
        (own_result, "at random"),
        (park_factor_of_the_whole_season, "at random"),
        (fold_by_first_pitch, "played during a suspension"),
        (other_half_of_doubleheader, "first of a doubleheader"),
    ],
)
def test_planted_leak_is_caught(cheat, kind):
    assert kind in leaks(cheat)


def test_posted_lineup_is_a_leak_only_in_the_early_layer():
    assert not leaks(posted_lineup, Layer.CONFIRMED)
    assert leaks(posted_lineup, Layer.EARLY)


def test_last_nights_result_is_a_leak_only_for_a_forecast_made_the_day_before():
    assert not leaks(last_night, Layer.EARLY, 0)
    assert leaks(last_night, Layer.EARLY, 1)


@pytest.mark.parametrize(("chance", "code", "words"), [(honest, 0, "No look-ahead"), (own_result, 1, "LEAK")])
def test_command_fails_on_a_leak(trader, database, monkeypatch, chance, code, words):
    store(database, GAMES)
    monkeypatch.setattr("tests.trader.research.toy.Winner.study", lambda: Toy(chance))
    ran = trader("research look-ahead winner --from 2026-04-01 --to 2026-05-01")
    assert (ran.code, words in ran.out) == (code, True)
