"""Sharing an account with its owner, halting and resuming, each through the tick."""

from datetime import timedelta
from decimal import Decimal as D

import pytest

from db.ledger import stored_chain
from markets.contract import Contract, Side
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.sandbox import CREATE, SHARD, book
from tests.trader.simulator import faults
from trader.reporting.status import read_status
from trader.risk.halts import ACTIVE, REQUESTED
from wire.errors import BadInput

pytestmark = pytest.mark.slow

POSITIONS = ("GET", "/portfolio/positions")


def halts(sandbox):
    return ACTIVE.get(sandbox.daemon.database) or []


def show_two_fewer(page):
    for position in page["market_positions"]:
        position["position_fp"] = f"{D(position['position_fp']) - 2:.2f}"


@pytest.mark.parametrize("price", ["0.50", "0.10"], ids=["held", "resting"])
def test_game_that_the_operator_is_in_is_left_alone(sandbox, price):
    theirs, ours = sandbox.game(), sandbox.game()
    sandbox.exchange.place(theirs.home, Side.YES, D(price), 7)
    assert sandbox.tick(minutes=30).skips == {Reason.ACCOUNT: 1}
    sandbox.restart(trader_halt=True)
    sandbox.tick()
    assert (sandbox.held(), sandbox.exchange.methods["DELETE"]) == ({ours.home: 5}, 0)


def test_operators_bet_in_a_series_that_we_do_not_trade_holds_the_game_too(sandbox):
    game = sandbox.game()
    event = f"KXMLBF5-{game.game.kalshi_code}"
    contract = Contract(ticker=f"{event}-NYY", event=event, series="KXMLBF5", shard=SHARD)
    sandbox.exchange.list_contract(contract, book("0.4", "0.5"))
    sandbox.exchange.place(contract.ticker, Side.YES, D("0.5"), 1)
    assert sandbox.tick(minutes=30).skips == {Reason.ACCOUNT: 1}


@pytest.mark.parametrize("sold", [5, 2])
def test_operators_sale_of_our_position_is_an_exit_at_their_price_and_is_not_bought_back(sandbox, sold):
    game = sandbox.game()
    sandbox.tick()
    sandbox.clock.sleep(60)
    sandbox.exchange.place(game.home, Side.NO, D("0.52"), sold)
    sandbox.believe(game, 0.62)
    for _ in range(3):
        sandbox.tick(minutes=10)
    assert [(exit.count, exit.price) for exit in sandbox.entries(entries.Exit)] == [(sold, D("0.48"))]
    assert (len(sandbox.orders()), halts(sandbox)) == (1, [])
    sandbox.assert_agrees_with_exchange()
    sandbox.finish(game)
    sandbox.tick()
    sandbox.assert_agrees_with_exchange()


def test_operator_sells_their_own_contracts_first_and_we_settle_only_ours(sandbox):
    game = sandbox.game()
    sandbox.tick()
    sandbox.exchange.place(game.home, Side.YES, D("0.50"), 10)
    sandbox.tick(minutes=10)
    sandbox.exchange.place(game.home, Side.NO, D("0.52"), 4)
    sandbox.tick(minutes=10)
    sandbox.tick(minutes=10)
    sandbox.finish(game)
    sandbox.tick()
    assert (sandbox.entries(entries.Exit), halts(sandbox)) == ([], [])
    assert sandbox.portfolio().profit == 5 * (1 - D("0.5175"))


def test_position_that_differs_past_the_read_lag_halts_and_resuming_accepts_it(sandbox):
    game = sandbox.game()
    sandbox.tick()
    sandbox.kalshi.inject(faults.rewrite(show_two_fewer), *POSITIONS, times=None)
    sandbox.tick()
    assert halts(sandbox) == []
    later = sandbox.game()
    sandbox.tick(minutes=5)
    (halt,) = halts(sandbox)
    assert f"{game.home}: the exchange shows -2" in halt.explain()
    assert later.home not in sandbox.held() and later.home in sandbox.held("paper/strict")

    sandbox.believe(later, 0.5)
    sandbox.restart(trader_resume=halt.id)
    sandbox.tick()
    sandbox.tick(minutes=30)
    assert halts(sandbox) == []
    assert [resume.tickers for resume in sandbox.entries(entries.Resume)] == [()]


def test_position_that_vanishes_because_its_market_settled_is_no_difference(sandbox):
    game = sandbox.game()
    sandbox.tick()
    sandbox.clock.sleep(11 * 3600)
    sandbox.finish(game)
    cached = faults.rewrite(lambda page: [m.update(status="determined") for m in page.get("markets", ())])
    sandbox.kalshi.inject(cached, "GET", "/markets")
    sandbox.tick()
    sandbox.tick(minutes=10)
    assert halts(sandbox) == []
    sandbox.assert_agrees_with_exchange()


def test_lost_volume_halts_and_resuming_cancels_the_old_orders(sandbox, tmp_path):
    old = sandbox.game(size=1)
    sandbox.tick()
    new = sandbox.game()
    sandbox.restart(database_url=f"sqlite:///{tmp_path / 'fresh.db'}")
    assert sandbox.tick(days=0, hours=1).why.startswith("Halted")
    assert len(sandbox.exchange.orders) == 1

    assert [halt.reason for halt in sandbox.daemon.resume()] == ["strange_order"]
    sandbox.tick()
    sandbox.tick(minutes=30)
    assert (halts(sandbox), sandbox.held()) == ([], {new.home: 5})
    assert [(order.ticker, order.state) for order in sandbox.exchange.orders[:1]] == [
        (old.home, OrderState.CANCELLED)
    ]
    assert [resume.orders for resume in sandbox.entries(entries.Resume)] == [1]


@pytest.mark.parametrize(
    ("rule", "hours", "reason"),
    [
        ("date_cap = 1", 0, Reason.DAY_CAP),
        ("day_cap = 1", 0, Reason.DATE_CAP),
        ("day_cap = 1", 24, Reason.DATE_CAP),
    ],
)
def test_caps_hold_across_a_lost_volume(sandbox, tmp_path, rule, hours, reason):
    sandbox.restart(trader_protocol=rule or None)
    for size in (1000, 1000, 1):
        sandbox.game(0.65, size=size, hours=7 + hours)
    sandbox.tick()
    for _ in range(3):
        sandbox.game(0.65, hours=7 + hours)
    sandbox.restart(database_url=f"sqlite:///{tmp_path / 'fresh.db'}")
    sandbox.tick(hours=hours)
    sandbox.daemon.resume()
    sandbox.tick()
    assert reason in sandbox.tick().skips
    assert len(sandbox.exchange.orders) > 3
    assert 24 < sum(order.filled + order.remaining for order in sandbox.exchange.orders) * D("0.5175") <= 25


def test_halted_daemon_still_settles_and_unsetting_the_flag_resumes(sandbox):
    game = sandbox.game()
    sandbox.tick()
    sandbox.restart(trader_halt=True)
    later = sandbox.game(hours=30)
    sandbox.finish(game)
    sandbox.tick()
    assert (sandbox.held(), sandbox.held("paper/strict"), sandbox.portfolio().profit > 0) == ({}, {}, True)
    assert read_status(sandbox.daemon.database).halted
    with pytest.raises(BadInput, match="TRADER_HALT"):
        sandbox.daemon.resume()
    sandbox.restart(trader_halt=False)
    sandbox.tick()
    assert sandbox.held() == {later.home: 5}


def test_positions_settle_after_live_is_turned_off_and_the_key_removed(sandbox):
    game = sandbox.game()
    sandbox.tick()
    sandbox.restart(trader_live=False, kalshi_private_key=None, kalshi_api_key_id=None)
    sandbox.finish(game)
    assert not sandbox.tick().failures
    sandbox.assert_agrees_with_exchange()


def test_halt_command_cancels_at_once_and_lasts_until_resume(sandbox):
    game = sandbox.game(size=1)
    sandbox.tick()
    assert sandbox.daemon.halt() == []
    assert [order.state for order in sandbox.exchange.orders] == [OrderState.CANCELLED]
    sandbox.quote(game.home, "0.48", "0.50")
    assert sandbox.tick().skips == {Reason.HALTED: 1}
    sandbox.daemon.resume()
    sandbox.tick()
    assert sandbox.held() == {game.home: 5}


def test_halt_asked_for_in_the_middle_of_a_tick_stops_the_next_order(sandbox):
    sandbox.game()
    sandbox.game()

    def halt_meanwhile(app, request):
        REQUESTED.put(sandbox.daemon.database, True)
        return app(request)

    sandbox.kalshi.inject(halt_meanwhile, *CREATE)
    assert sandbox.tick().skips == {Reason.HALTED: 1}
    assert len(sandbox.exchange.orders) == 1


def lose_a_days_cap(sandbox):
    games = [sandbox.game(0.66) for _ in range(4)]
    sandbox.tick()
    for game in games:
        sandbox.finish(game, 0)
    return sandbox.tick(days=1)


def test_brake_halts_real_money_ignores_deposits_and_resuming_resets_the_peak(sandbox):
    lose_a_days_cap(sandbox)
    drawdown = sandbox.portfolio().drawdown
    sandbox.restart(trader_bankroll=500)
    sandbox.tick()
    sandbox.tick(days=1)
    assert (round(sandbox.portfolio().drawdown, 5), halts(sandbox)) == (round(drawdown, 5), [])

    lose_a_days_cap(sandbox)
    game = sandbox.game()
    sandbox.restart(trader_resume=10**6)
    assert sandbox.tick().why == "Halted: equity has fallen too far below its peak."
    assert (sandbox.held(), list(sandbox.held("paper/strict"))) == ({}, [game.home])

    sandbox.restart(trader_resume=halts(sandbox)[0].id)
    sandbox.tick()
    assert (list(sandbox.held()), sandbox.portfolio().drawdown) == ([game.home], 0)
    sandbox.verify()


def test_ledger_is_bound_to_one_exchange(sandbox):
    sandbox.tick()
    sandbox.restart(kalshi_env="demo")
    with pytest.raises(BadInput, match="KALSHI_ENV"):
        sandbox.tick()


def test_demo_exchange_is_never_recorded_as_live(sandbox):
    sandbox.restart(kalshi_env="demo")
    game = sandbox.game()
    sandbox.tick()
    assert (sandbox.held("demo"), "live" in sandbox.verify().portfolios) == ({game.home: 5}, False)


def test_public_ledger_holds_no_id_balance_or_manual_holding(sandbox):
    sandbox.exchange.fund(SHARD, D("7777.77"))
    theirs = sandbox.game()
    sandbox.exchange.place(theirs.away, Side.YES, D("0.98"), 313)
    sandbox.game(size=1)
    sandbox.exchange.read_lag = timedelta(seconds=1)
    sandbox.kalshi.inject(faults.lost_reply, *CREATE)
    sandbox.tick()
    sandbox.tick()
    public = "".join(body for _, body in stored_chain(sandbox.daemon.database))
    private = [order.id for order in sandbox.exchange.orders] + [fill.id for fill in sandbox.exchange.fills]
    private += [
        sandbox.exchange.orders[1].client_id,
        "sandbox-key",
        '"313',
        f"{sandbox.exchange.cash():.2f}",
        "127.0.0.1",
    ]
    assert '"kind":"fill"' in public
    assert [secret for secret in private if secret in public] == []
