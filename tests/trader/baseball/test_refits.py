import shutil
from contextlib import closing

import pytest
from msgspec.structs import replace

from strategy.accounting import entries
from strategy.baseball.ratings import Ratings
from strategy.baseball.winner import WinnerModel
from strategy.modelfile import FROZEN, freeze, thaw
from tests.trader.web.visitor import Visitor
from trader.engine.daemon import Daemon
from trader.settings import Settings


def refit(folder, name, kind, **changes):
    (folder / f"{name}.json").write_bytes(freeze(replace(thaw(name, kind).model, **changes)))


def test_refit_winner_forecasts_on_paper_and_gets_no_real_money(sandbox, tmp_path):
    refit(tmp_path, "winner", WinnerModel, home=3.0)
    sandbox.restart(trader_models=str(tmp_path))
    game = sandbox.game(None, bid="0.84", ask="0.86")
    assert not sandbox.tick().failures
    assert sandbox.entries(entries.ForecastEntry)[0].chances[game.clubs[1]] > 0.9
    assert sandbox.orders("paper/unproven")
    assert not sandbox.exchange.orders


@pytest.mark.parametrize("changed", [True, False])
def test_shipped_coefficients_get_real_money_only_on_the_shipped_ratings(sandbox, tmp_path, changed):
    shutil.copy(FROZEN / "winner.json", tmp_path)
    if changed:
        refit(tmp_path, "ratings", Ratings, parks={})
    sandbox.restart(trader_models=str(tmp_path))
    sandbox.game()
    assert not sandbox.tick().failures
    assert bool(sandbox.exchange.orders) is not changed


def test_folder_with_no_model_file_is_refused_and_the_shipped_model_does_not_stand_in(sandbox, tmp_path):
    sandbox.game(None, bid="0.38", ask="0.40")
    settings = Settings(**sandbox.settings, trader_models=str(tmp_path / "mistyped"))
    with closing(Daemon(settings, sandbox.clock)) as daemon:
        assert "mistyped is not a folder that `trader model fit`" in daemon.tick().failures[0].message
    assert not sandbox.entries(entries.ForecastEntry)


def test_site_shows_the_card_of_the_refit_that_its_settings_name(sandbox, tmp_path):
    refit(tmp_path, "winner", WinnerModel, home=3.0)
    sandbox.restart(trader_models=str(tmp_path))
    sandbox.tick()
    with Visitor(sandbox) as visitor:
        assert (
            thaw("winner", WinnerModel, tmp_path).checksum
            in visitor.read("/model").partition("Checksum")[2][:70]
        )
