"""Sharing an account with its owner, halting and resuming, each through the tick."""

from datetime import timedelta
from decimal import Decimal as D

import pytest

from db.ledger import stored_chain
from markets.contract import Contract, Side
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.rig import CREATE, SHARD, book
from tests.trader.simulator import faults
from trader.reporting.status import read_status
from trader.risk.halts import ACTIVE, REQUESTED
from wire.errors import BadInput

POSITIONS = ("GET", "/portfolio/positions")


def halts(rig):
    return ACTIVE.get(rig.daemon.database) or []


def show_two_fewer(page):
    for position in page["market_positions"]:
        position["position_fp"] = f"{D(position['position_fp']) - 2:.2f}"


@pytest.mark.parametrize("price", ["0.50", "0.10"], ids=["held", "resting"])
def test_game_that_the_operator_is_in_is_left_alone(rig, price):
    theirs, ours = rig.game(), rig.game()
    rig.exchange.place(theirs.home, Side.YES, D(price), 7)
    assert rig.tick(minutes=30).skips == {Reason.ACCOUNT: 1}
    rig.restart(trader_halt=True)
    rig.tick()
    assert (rig.held(), rig.exchange.methods["DELETE"]) == ({ours.home: 5}, 0)


def test_operators_bet_in_a_series_that_we_do_not_trade_holds_the_game_too(rig):
    game = rig.game()
    event = f"KXMLBF5-{game.game.kalshi_code}"
    contract = Contract(ticker=f"{event}-NYY", event=event, series="KXMLBF5", shard=SHARD)
    rig.exchange.list_contract(contract, book("0.4", "0.5"))
    rig.exchange.place(contract.ticker, Side.YES, D("0.5"), 1)
    assert rig.tick(minutes=30).skips == {Reason.ACCOUNT: 1}


@pytest.mark.parametrize("sold", [5, 2])
def test_operators_sale_of_our_position_is_an_exit_at_their_price_and_is_not_bought_back(rig, sold):
    game = rig.game()
    rig.tick()
    rig.clock.sleep(60)
    rig.exchange.place(game.home, Side.NO, D("0.52"), sold)
    rig.believe(game, 0.62)
    for _ in range(3):
        rig.tick(minutes=10)
    assert [(exit.count, exit.price) for exit in rig.entries(entries.Exit)] == [(sold, D("0.48"))]
    assert (len(rig.orders()), halts(rig)) == (1, [])
    rig.assert_agrees_with_exchange()
    rig.finish(game)
    rig.tick()
    rig.assert_agrees_with_exchange()


def test_operator_sells_their_own_contracts_first_and_we_settle_only_ours(rig):
    game = rig.game()
    rig.tick()
    rig.exchange.place(game.home, Side.YES, D("0.50"), 10)
    rig.tick(minutes=10)
    rig.exchange.place(game.home, Side.NO, D("0.52"), 4)
    rig.tick(minutes=10)
    rig.tick(minutes=10)
    rig.finish(game)
    rig.tick()
    assert (rig.entries(entries.Exit), halts(rig)) == ([], [])
    assert rig.portfolio().profit == 5 * (1 - D("0.5175"))


def test_position_that_differs_past_the_read_lag_halts_and_resuming_accepts_it(rig):
    game = rig.game()
    rig.tick()
    rig.kalshi.inject(faults.rewrite(show_two_fewer), *POSITIONS, times=None)
    rig.tick()
    assert halts(rig) == []
    later = rig.game()
    rig.tick(minutes=5)
    (halt,) = halts(rig)
    assert f"{game.home}: the exchange shows -2" in halt.explain()
    assert later.home not in rig.held() and later.home in rig.held("paper/strict")

    rig.believe(later, 0.5)
    rig.restart(trader_resume=halt.id)
    rig.tick()
    rig.tick(minutes=30)
    assert halts(rig) == []
    assert [resume.tickers for resume in rig.entries(entries.Resume)] == [()]


def test_position_that_vanishes_because_its_market_settled_is_no_difference(rig):
    game = rig.game()
    rig.tick()
    rig.clock.sleep(11 * 3600)
    rig.finish(game)
    cached = faults.rewrite(lambda page: [m.update(status="determined") for m in page.get("markets", ())])
    rig.kalshi.inject(cached, "GET", "/markets")
    rig.tick()
    rig.tick(minutes=10)
    assert halts(rig) == []
    rig.assert_agrees_with_exchange()


def test_lost_volume_halts_and_resuming_cancels_the_old_orders(rig, tmp_path):
    old = rig.game(size=1)
    rig.tick()
    new = rig.game()
    rig.restart(database_url=f"sqlite:///{tmp_path / 'fresh.db'}")
    assert rig.tick(days=0, hours=1).why.startswith("Halted")
    assert len(rig.exchange.orders) == 1

    assert [halt.reason for halt in rig.daemon.resume()] == ["strange_order"]
    rig.tick()
    rig.tick(minutes=30)
    assert (halts(rig), rig.held()) == ([], {new.home: 5})
    assert [(order.ticker, order.state) for order in rig.exchange.orders[:1]] == [
        (old.home, OrderState.CANCELLED)
    ]
    assert [resume.orders for resume in rig.entries(entries.Resume)] == [1]


@pytest.mark.parametrize(
    ("rule", "hours", "reason"),
    [("date_cap = 1", 0, Reason.DAY_CAP), ("day_cap = 1", 0, Reason.DATE_CAP), ("", 24, Reason.DATE_CAP)],
)
def test_caps_hold_across_a_lost_volume(rig, tmp_path, rule, hours, reason):
    rig.restart(trader_protocol=rule or None)
    for size in (1000, 1000, 1):
        rig.game(0.65, size=size, hours=7 + hours)
    rig.tick()
    for _ in range(3):
        rig.game(0.65, hours=7 + hours)
    rig.restart(database_url=f"sqlite:///{tmp_path / 'fresh.db'}")
    rig.tick(hours=hours)
    rig.daemon.resume()
    rig.tick()
    assert reason in rig.tick().skips
    assert len(rig.exchange.orders) > 3
    assert 24 < sum(order.filled + order.remaining for order in rig.exchange.orders) * D("0.5175") <= 25


def test_halted_daemon_still_settles_and_unsetting_the_flag_resumes(rig):
    game = rig.game()
    rig.tick()
    rig.restart(trader_halt=True)
    later = rig.game(hours=30)
    rig.finish(game)
    rig.tick()
    assert (rig.held(), rig.held("paper/strict"), rig.portfolio().profit > 0) == ({}, {}, True)
    assert read_status(rig.daemon.database).halted
    with pytest.raises(BadInput, match="TRADER_HALT"):
        rig.daemon.resume()
    rig.restart(trader_halt=False)
    rig.tick()
    assert rig.held() == {later.home: 5}


def test_positions_settle_after_live_is_turned_off_and_the_key_removed(rig):
    game = rig.game()
    rig.tick()
    rig.restart(trader_live=False, kalshi_private_key=None, kalshi_api_key_id=None)
    rig.finish(game)
    assert not rig.tick().failures
    rig.assert_agrees_with_exchange()


def test_halt_command_cancels_at_once_and_lasts_until_resume(rig):
    game = rig.game(size=1)
    rig.tick()
    assert rig.daemon.halt() == []
    assert [order.state for order in rig.exchange.orders] == [OrderState.CANCELLED]
    rig.quote(game.home, "0.48", "0.50")
    assert rig.tick().skips == {Reason.HALTED: 1}
    rig.daemon.resume()
    rig.tick()
    assert rig.held() == {game.home: 5}


def test_halt_asked_for_in_the_middle_of_a_tick_stops_the_next_order(rig):
    rig.game()
    rig.game()

    def halt_meanwhile(app, request):
        REQUESTED.put(rig.daemon.database, True)
        return app(request)

    rig.kalshi.inject(halt_meanwhile, *CREATE)
    assert rig.tick().skips == {Reason.HALTED: 1}
    assert len(rig.exchange.orders) == 1


def lose_a_days_cap(rig):
    games = [rig.game(0.66) for _ in range(4)]
    rig.tick()
    for game in games:
        rig.finish(game, 0)
    return rig.tick(days=1)


def test_brake_halts_real_money_ignores_deposits_and_resuming_resets_the_peak(rig):
    lose_a_days_cap(rig)
    drawdown = rig.portfolio().drawdown
    rig.restart(trader_bankroll=500)
    rig.tick()
    rig.tick(days=1)
    assert (round(rig.portfolio().drawdown, 5), halts(rig)) == (round(drawdown, 5), [])

    lose_a_days_cap(rig)
    game = rig.game()
    rig.restart(trader_resume=10**6)
    assert rig.tick().why == "Halted: equity has fallen too far below its peak."
    assert (rig.held(), list(rig.held("paper/strict"))) == ({}, [game.home])

    rig.restart(trader_resume=halts(rig)[0].id)
    rig.tick()
    assert (list(rig.held()), rig.portfolio().drawdown) == ([game.home], 0)
    rig.verify()


def test_ledger_is_bound_to_one_exchange(rig):
    rig.tick()
    rig.restart(kalshi_env="demo")
    with pytest.raises(BadInput, match="KALSHI_ENV"):
        rig.tick()


def test_demo_exchange_is_never_recorded_as_live(rig):
    rig.restart(kalshi_env="demo")
    game = rig.game()
    rig.tick()
    assert (rig.held("demo"), "live" in rig.verify().portfolios) == ({game.home: 5}, False)


def test_public_ledger_holds_no_id_balance_or_manual_holding(rig):
    rig.exchange.fund(SHARD, D("7777.77"))
    theirs = rig.game()
    rig.exchange.place(theirs.away, Side.YES, D("0.98"), 313)
    rig.game(size=1)
    rig.exchange.read_lag = timedelta(seconds=1)
    rig.kalshi.inject(faults.lost_reply, *CREATE)
    rig.tick()
    rig.tick()
    public = "".join(body for _, body in stored_chain(rig.daemon.database))
    private = [order.id for order in rig.exchange.orders] + [fill.id for fill in rig.exchange.fills]
    private += [
        rig.exchange.orders[1].client_id,
        "rig-key",
        '"313',
        f"{rig.exchange.cash():.2f}",
        "127.0.0.1",
    ]
    assert '"kind":"fill"' in public
    assert [secret for secret in private if secret in public] == []
