"""MLB changes its record of a finished game, or holds a game at a neutral ground."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from markets.skips import Reason
from tests.trader.simulator.faults import rewrite
from trader.baseball.archive import GAMES
from trader.baseball.feeds.sync import sync
from trader.baseball.model_states import RATINGS, States
from trader.reporting.slate import SLATE


def played(rig, days_ago):
    game = rig.league.add("BOS", "NYY", rig.clock.now() - timedelta(days=days_ago))
    game.finish(1, 9)
    return game


def held(rig):
    return GAMES.read(rig.daemon.database), States(rig.daemon.database)[RATINGS]


def rescore(rig, game):
    game.finish(9, 1)


def void(rig, game):
    game.cancel()


def redate(rig, game):
    del rig.league.games[game.pk]
    day = timedelta(days=1)
    rig.league.add_matchup(
        replace(game.matchup, day=game.matchup.day - day), game.start - day, game.pk
    ).finish(1, 9)


@pytest.mark.parametrize("change", [rescore, void, redate])
@pytest.mark.parametrize("days_ago", [1, 20])
def test_old_database_has_a_new_ones_games_and_ratings_after_a_correction(direct_rig, change, days_ago):
    rig = direct_rig
    rig.restart(trader_live=False)
    game, _ = played(rig, days_ago), played(rig, 0.1)
    rig.tick()
    before = held(rig)
    change(rig, game)
    rig.tick(days=days_ago > 3)
    rig.tick()
    old = held(rig)
    rig.restart(database_url="sqlite:///new.db")
    rig.tick()
    assert before != old == held(rig)


def test_sync_takes_mlbs_correction(direct_rig):
    game, daemon, said = played(direct_rig, 20), direct_rig.daemon, []
    for _ in range(2):
        sync(daemon.settings, daemon.network, daemon.database, game.start.year, said.append)
        game.finish(9, 1)
    assert (GAMES.read(daemon.database)[0].away.runs, "MLB: checked again; 1 corrected" in said) == (9, True)


def test_empty_schedule_withdraws_no_game(direct_rig):
    played(direct_rig, 1)
    direct_rig.tick()
    direct_rig.mlb.inject(rewrite(lambda reply: reply["dates"].clear()), "GET", "/schedule")
    direct_rig.tick()
    assert len(held(direct_rig)[0]) == 1


@pytest.mark.parametrize(
    ("park", "own_park"), [(7777, 3313), (5340, 5340)], ids=["not its own", "Mexico City"]
)
def test_game_at_a_neutral_ground_gets_no_real_money(direct_rig, park, own_park):
    abroad, usual = direct_rig.game(), direct_rig.game()
    abroad.game.matchup, abroad.game.own_park = replace(abroad.game.matchup, park=park), own_park
    direct_rig.tick()
    (game,) = (game for game in SLATE.get(direct_rig.daemon.database).games if game.id == abroad.game.id)
    assert (
        next(bet for bet in game.bets if bet.name == "winner").decisions["live"].reason
        is Reason.NEUTRAL_GROUND
    )
    assert list(direct_rig.held()) == list(direct_rig.held("paper/strict")) == [usual.home]
    assert list(direct_rig.held("paper/unproven")) == [abroad.home]
