"""What keeps a table that is named in `live_families` from staking more than its operator meant."""

import pytest

from markets.skips import Reason
from strategy.rule.config import load_rule
from tests.other_sports import START, list_event
from tests.trader.user_models.written import plugin
from wire.errors import BadInput

LIVE = 'live_families = ["mine"]'


def test_table_with_a_plugins_name_does_not_get_its_real_money(direct_sandbox, table):
    direct_sandbox.restart(trader_protocol=LIVE, trader_plugins=str(plugin()))
    direct_sandbox.game(0.5)
    table(f"{list_event(direct_sandbox)[0]},0.60,{START}")
    failures = direct_sandbox.tick().failures
    assert not direct_sandbox.exchange.orders
    assert failures[0].message == (
        "The model 'mine' is skipped: two models have that name, in the plug-ins and the table. Rename one."
    )


def test_name_that_two_models_had_goes_to_neither_while_one_fails_to_load(direct_sandbox, table):
    path = plugin()
    direct_sandbox.restart(trader_protocol=LIVE, trader_plugins=str(path))
    table(f"{list_event(direct_sandbox)[0]},0.60,{START}")
    direct_sandbox.tick()

    path.write_text("from trader.api import")
    failures = direct_sandbox.tick().failures
    assert not direct_sandbox.exchange.orders
    assert failures[-1].message.endswith("one may only have failed to load.")

    direct_sandbox.restart(trader_plugins="")
    assert not direct_sandbox.tick().failures
    assert direct_sandbox.exchange.orders


def test_plugin_that_fails_to_load_does_not_stop_a_table_of_another_name(direct_sandbox, table):
    path = plugin(name="other", top="raise ImportError")
    direct_sandbox.restart(trader_protocol=LIVE, trader_plugins=str(path))
    table(f"{list_event(direct_sandbox)[0]},0.60,{START}")
    assert len(direct_sandbox.tick().failures) == 1
    assert direct_sandbox.exchange.orders


@pytest.mark.parametrize("ran_before", [False, True])
def test_model_with_the_live_portfolios_name_does_not_stop_the_shipped_winner(
    direct_sandbox, table, ran_before
):
    table(f"{list_event(direct_sandbox)[0]},0.60,{START},careful")
    if ran_before:
        direct_sandbox.tick()
    direct_sandbox.restart(trader_protocol='live_portfolio = "careful"; portfolios.careful.game_cap = 0.05')
    direct_sandbox.game(0.6)
    failures = direct_sandbox.tick().failures
    assert "the name of real money's portfolio" in failures[0].message
    assert {order.ticker.split("-")[0] for order in direct_sandbox.exchange.orders} == {"KXMLBGAME"}


def test_block_on_a_clubs_name_holds_whichever_series_gives_the_game_its_title(direct_sandbox, table):
    winner, _ = list_event(
        direct_sandbox, "KXNFLGAME-26APR15GBDAL", ("DAL", "GB"), title="Green Bay vs Dallas"
    )
    spread, _ = list_event(
        direct_sandbox, "KXNFLSPREAD-26APR15GBDAL", ("DAL3", "GB3"), title="Green Bay vs Dallas: Spread"
    )
    direct_sandbox.restart(trader_protocol=LIVE, trader_block="Dallas")
    table(f"{winner},0.60,{START}")
    assert direct_sandbox.tick().skips == {Reason.BLOCKED: 1}
    table(f"{spread},0.60,{START}", f"{winner},0.60,{START}")
    report = direct_sandbox.tick()
    assert (direct_sandbox.exchange.orders, report.skips) == ([], {Reason.BLOCKED: 2})
    direct_sandbox.verify()


def test_game_found_to_have_begun_early_is_not_reopened_by_an_older_copy_of_the_table(direct_sandbox, table):
    home, _ = list_event(direct_sandbox)
    direct_sandbox.restart(trader_protocol=LIVE)
    table(f"{home},0.50,{START}")
    direct_sandbox.tick()
    table(f"{home},0.60,2026-04-15 13:00 ET")
    direct_sandbox.tick(hours=26)
    table(f"{home},0.60,{START}")
    report = direct_sandbox.tick()
    assert (direct_sandbox.exchange.orders, report.skips) == ([], {Reason.STARTED: 1})


@pytest.mark.parametrize("limit", ["max_bet = 5", "kelly_fraction = 0.1", "min_edge = 0.08"])
def test_limit_on_a_live_models_paper_portfolio_is_refused_unless_real_money_has_it_too(limit):
    protocol = f"{LIVE}; portfolios.mine.{limit}"
    with pytest.raises(BadInput, match=rf"portfolios\.strict\.{limit.split()[0]}"):
        load_rule(protocol)
    assert load_rule(f"{protocol}; {limit}") and load_rule(f"{protocol}; portfolios.strict.{limit}")


@pytest.mark.parametrize(
    ("change", "orders", "rests"), [("kelly_fraction = 0.05", 2, 21), ("day_cap = 0.2", 1, 105)]
)
def test_resting_bid_gives_way_to_a_smaller_one_only_if_a_new_rule_wants_less(
    direct_sandbox, table, change, orders, rests
):
    posting = f'{LIVE}; portfolios.strict.entry = "post"'
    direct_sandbox.restart(trader_protocol=posting)
    table(f"{list_event(direct_sandbox)[0]},0.60,{START}")
    direct_sandbox.tick()
    direct_sandbox.restart(trader_protocol=f"{posting}; {change}")
    for _ in range(2):
        assert not direct_sandbox.tick().failures
    placed = direct_sandbox.exchange.orders
    assert [bool(order.remaining) for order in placed] == [False] * (orders - 1) + [True]
    assert placed[-1].remaining == rests
    direct_sandbox.verify()


def test_name_that_two_plugins_had_goes_to_neither_while_one_fails_to_load(direct_sandbox):
    first, second = plugin(), plugin(file="copy.py")
    direct_sandbox.restart(trader_protocol=LIVE, trader_plugins=f"{first},{second}")
    direct_sandbox.game(0.5)
    assert "two models have that name, in the plug-ins." in direct_sandbox.tick().failures[0].message

    first.write_text("from trader.api import")
    direct_sandbox.tick()
    assert not direct_sandbox.exchange.orders

    direct_sandbox.restart(trader_plugins=str(second))
    direct_sandbox.tick()
    assert direct_sandbox.exchange.orders


def test_slate_from_a_shell_without_the_plugin_does_not_free_its_name(direct_sandbox, table):
    path = plugin()
    direct_sandbox.restart(trader_protocol=LIVE, trader_plugins=str(path))
    table(f"{list_event(direct_sandbox)[0]},0.60,{START}")
    direct_sandbox.tick()
    path.write_text("from trader.api import")

    direct_sandbox.restart(trader_plugins="")
    direct_sandbox.daemon.slate()
    direct_sandbox.restart(trader_plugins=str(path))
    direct_sandbox.tick()
    assert not direct_sandbox.exchange.orders


def test_flat_stake_on_a_live_models_own_portfolio_is_refused_unless_real_money_is_held_to_it():
    protocol = f"{LIVE}; portfolios.mine.flat_stake = 2"
    with pytest.raises(BadInput, match=r"mine\.flat_stake limits paper alone.*portfolios\.strict\.max_bet"):
        load_rule(protocol)
    assert load_rule(f"{protocol}; portfolios.strict.max_bet = 2").portfolios["mine"].flat_stake == 2
