"""Why the winner model says what it does, on the shipped ratings and a synthetic game."""

import pytest
from msgspec.structs import replace

from sports.baseball.records import Matchup, Team
from strategy.baseball.ratings import Ratings
from strategy.baseball.winner import WinnerModel, p_home
from strategy.modelfile import thaw
from tests.sandbox import NOON
from tests.trader.web.visitor import Visitor
from trader.baseball.explanation import explain
from trader.engine.slate import SLATE

MODEL = thaw("winner", WinnerModel)
SKENES, FREELAND, JUDGE = 694973, 607536, 592450


@pytest.fixture(scope="module")
def ratings():
    return thaw("ratings", Ratings)[0]


def explained(ratings, away, home):
    matchup = Matchup(day=NOON.date(), park=0, away=away, home=home)
    terms = explain(MODEL[0], ratings, matchup, {SKENES: "Paul Skenes"})
    return p_home(MODEL[0], ratings, matchup), {club: {t.name: t for t in own} for club, own in terms.items()}


def test_terms_add_up_to_the_forecast_and_credit_each_side_with_its_own_players(ratings):
    home, terms = explained(ratings, Team(club="COL", starter=FREELAND), Team(club="PIT", starter=SKENES))
    totals = {club: sum(term.effect for term in own.values()) for club, own in terms.items()}
    assert 0.5 + totals["PIT"] - totals["COL"] == pytest.approx(home, abs=1e-9)
    assert terms["PIT"]["starter"].effect > 0.02 > 0 > terms["COL"]["starter"].effect
    (ace,) = terms["PIT"]["starter"].ratings
    assert (ace.name, ace.value > 0.5) == ("Paul Skenes", True)
    assert terms["PIT"]["home field"].effect > terms["COL"]["home field"].effect == 0
    for name in ("line-up", "bullpen", "fielding"):
        assert sum(rating.share for rating in terms["PIT"][name].ratings) == pytest.approx(1, abs=0.06)


def test_best_batter_in_place_of_a_newcomer_raises_his_sides_line_up_term(ratings):
    nine, other = (
        Team(club="NYY", starter=FREELAND, lineup=tuple(range(1, 10))),
        Team(club="PIT", starter=SKENES),
    )
    before = explained(ratings, other, nine)[1]["NYY"]["line-up"]
    after = explained(ratings, other, replace(nine, lineup=(JUDGE, *range(2, 10))))[1]["NYY"]["line-up"]
    assert after.effect > before.effect + 0.02
    assert after.ratings[0].value == max(rating.value for rating in after.ratings) > 0


def test_games_page_shows_the_terms_and_names_players_who_are_only_on_the_roster(direct_sandbox):
    game = direct_sandbox.game(p=None)
    direct_sandbox.tick()
    chance = SLATE.get(direct_sandbox.daemon.database).games[0].line("NYY").chance
    with Visitor(direct_sandbox) as site:
        page = site.read(f"/slate/{game.game.id}")
    assert f"Chance {1 - chance:.1%} {chance:.1%}" in page
    assert all(words in page for words in ("Net to NYY Starter", "Bullpen", "The ratings behind BOS"))
    assert "MLB player" not in page
