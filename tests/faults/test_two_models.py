"""A table that trades real money beside the shipped families, on their contracts. The bankroll is $1,000."""

from datetime import timedelta
from decimal import Decimal as D
from itertools import permutations

import pytest

from markets.contract import Side
from markets.skips import Reason
from strategy.accounting import entries
from strategy.baseball.season.simulation import NAMES
from tests.other_sports import list_event
from tests.sandbox import NOON

LIVE = 'live_families = ["mine"]'


@pytest.fixture
def table(direct_sandbox, tmp_path):
    path = tmp_path / "forecasts.csv"

    def write(row):
        path.write_text(f"ticker,p_yes,start\n{row}\n")

    write("")
    direct_sandbox.restart(trader_forecasts=str(path), trader_bankroll=1000, trader_protocol=LIVE)
    return write


def test_sale_of_one_models_position_is_booked_whole_though_the_others_order_filled_after_it(
    direct_sandbox, table
):
    sandbox = direct_sandbox
    game = sandbox.game(0.58)
    table(f"{game.home},0.50")
    sandbox.tick()
    sandbox.quote(game.home, "0.48", "0.51", size=1)
    table(f"{game.home},0.62")
    sandbox.tick()
    resting = sandbox.exchange.orders[-1]

    sandbox.quote(game.home, "0.51", "0.53")
    sandbox.exchange.place(game.home, Side.NO, D("0.49"), 62)
    sandbox.clock.sleep(10)
    sandbox.exchange.fill(resting.id)
    sandbox.tick()
    sandbox.finish(game)
    sandbox.tick(hours=11)
    assert [sale.count for sale in sandbox.entries(entries.Exit)] == [62]
    assert sandbox.portfolio().profit == D("13.006")
    sandbox.assert_agrees_with_exchange()


def test_bid_that_was_pulled_as_the_market_fell_is_not_posted_by_another_models_contract(
    direct_sandbox, table
):
    sandbox = direct_sandbox
    sandbox.restart(trader_protocol=f'{LIVE}; portfolios.strict.entry = "post"')
    game = sandbox.game(0.56, "0.48", "0.49")
    table(f"{game.away},0.44")
    sandbox.tick()
    sandbox.quote(game.home, "0.44", "0.49")
    sandbox.quote(game.away, "0.55", "0.56")
    assert sandbox.tick().skips == {Reason.MARKET_FELL: 2}
    assert [order.remaining for order in sandbox.exchange.orders] == [0]


@pytest.mark.parametrize(
    ("event", "schedule_is_down", "orders"),
    [("KXMLBNLWEST-26", False, 0), ("KXMLBNLWEST-26", True, 0), ("KXMLBNLMVP-26", False, 1)],
)
def test_seasons_future_gets_no_real_money_before_its_family_has_listed_it(
    direct_sandbox, table, event, schedule_is_down, orders
):
    sandbox = direct_sandbox
    for index, (away, home) in enumerate(permutations(NAMES, 2)):
        sandbox.league.add(away, home, NOON + timedelta(days=20, hours=3 * index))
    sandbox.tick()
    if schedule_is_down:
        sandbox.restart(mlb_base_url="http://127.0.0.1:9/gone")
    (ticker,) = list_event(sandbox, event, ["LAD"])
    table(f"{ticker},0.60,2026-09-01 12:00 ET")
    sandbox.tick()
    held = sandbox.held("paper/mine")
    assert bool(held) != schedule_is_down
    for _ in range(3):  # By then the family has listed it.
        sandbox.tick(minutes=1)
    assert (len(sandbox.exchange.orders), sandbox.held("paper/mine")) == (orders, held)


def test_seasons_future_trades_only_on_paper_while_no_season_is_simulated(direct_sandbox, table):
    (ticker,) = list_event(direct_sandbox, "KXMLBPLAYOFFS-26", ["BOS"])
    table(f"{ticker},0.60,2026-09-01 12:00 ET")
    assert direct_sandbox.tick().skips == {Reason.GATE_CLOSED: 1}
    assert not direct_sandbox.exchange.orders
    assert list(direct_sandbox.held("paper/mine")) == [ticker]
