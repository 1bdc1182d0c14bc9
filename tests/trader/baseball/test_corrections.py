"""MLB changes its record of a finished game, or holds a game at a neutral ground."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from markets.skips import Reason
from tests.trader.simulator.faults import rewrite
from trader.baseball.archive import GAMES
from trader.baseball.feeds.sync import sync
from trader.baseball.model_states import RATINGS, States
from trader.engine.slate import SLATE


def played(sandbox, days_ago):
    game = sandbox.league.add("BOS", "NYY", sandbox.clock.now() - timedelta(days=days_ago))
    game.finish(1, 9)
    return game


def held(sandbox):
    return GAMES.read(sandbox.daemon.database), States(sandbox.daemon.database)[RATINGS]


def rescore(sandbox, game):
    game.finish(9, 1)


def void(sandbox, game):
    game.cancel()


def redate(sandbox, game):
    del sandbox.league.games[game.pk]
    day = timedelta(days=1)
    sandbox.league.add_matchup(
        replace(game.matchup, day=game.matchup.day - day), game.start - day, game.pk
    ).finish(1, 9)


@pytest.mark.parametrize("change", [rescore, void, redate])
@pytest.mark.parametrize("days_ago", [1, 20])
def test_old_database_has_a_new_ones_games_and_ratings_after_a_correction(direct_sandbox, change, days_ago):
    sandbox = direct_sandbox
    sandbox.restart(trader_live=False)
    game, _ = played(sandbox, days_ago), played(sandbox, 0.1)
    sandbox.tick()
    before = held(sandbox)
    change(sandbox, game)
    sandbox.tick(days=days_ago > 3)
    sandbox.tick()
    old = held(sandbox)
    sandbox.restart(database_url="sqlite:///new.db")
    sandbox.tick()
    assert before != old == held(sandbox)


def test_sync_takes_mlbs_correction(direct_sandbox):
    game, daemon, said = played(direct_sandbox, 20), direct_sandbox.daemon, []
    for _ in range(2):
        sync(daemon.settings, daemon.network, daemon.database, game.start.year, said.append)
        game.finish(9, 1)
    assert (GAMES.read(daemon.database)[0].away.runs, "MLB: checked again; 1 corrected" in said) == (9, True)


def test_empty_schedule_withdraws_no_game(direct_sandbox):
    played(direct_sandbox, 1)
    direct_sandbox.tick()
    direct_sandbox.mlb.inject(rewrite(lambda reply: reply["dates"].clear()), "GET", "/schedule")
    direct_sandbox.tick()
    assert len(held(direct_sandbox)[0]) == 1


@pytest.mark.parametrize(
    ("park", "own_park"), [(7777, 3313), (5340, 5340)], ids=["not its own", "Mexico City"]
)
def test_game_at_a_neutral_ground_gets_no_real_money(direct_sandbox, park, own_park):
    abroad, usual = direct_sandbox.game(), direct_sandbox.game()
    abroad.game.matchup, abroad.game.own_park = replace(abroad.game.matchup, park=park), own_park
    direct_sandbox.tick()
    (game,) = (game for game in SLATE.get(direct_sandbox.daemon.database).games if game.id == abroad.game.id)
    assert (
        next(bet for bet in game.bets if bet.name == "winner").decisions["live"].reason
        is Reason.NEUTRAL_GROUND
    )
    assert list(direct_sandbox.held()) == list(direct_sandbox.held("paper/strict")) == [usual.home]
    assert list(direct_sandbox.held("paper/unproven")) == [abroad.home]
