from datetime import timedelta
from decimal import Decimal as D

from db.ledger import head
from tests.receiver import tick
from tests.sandbox import CREATE, SHARD
from tests.trader.simulator import faults


def test_live_fill_and_settlement_are_each_told_once_and_paper_is_not(sandbox, receiver):
    game = sandbox.game()
    tick(sandbox)
    tick(sandbox)
    sandbox.finish(game)
    tick(sandbox, hours=11)
    tick(sandbox)
    position = f"5 YES {game.home} (NYY in BOS at NYY)"
    assert receiver.about("filled") == receiver.about("(live): filled")
    assert receiver.about("filled") == [f"Bought {position} at 0.50, fee $0.0875."]
    assert receiver.about("settled") == [f"{position} settled at 1.00: +$2.41 after fees."]


def test_void_is_told_as_one(sandbox, receiver):
    game = sandbox.game()
    tick(sandbox)
    sandbox.exchange.settle(game.home, D("0.47"))
    tick(sandbox, hours=11)
    assert "settled at 0.47: -$0.24 after fees. The market was void" in receiver.about("settled")[0]


def test_dry_run_tells_of_the_one_portfolio_that_it_would_take_live(sandbox, receiver):
    sandbox.restart(trader_live=False)
    strict, _ = sandbox.game(0.57), sandbox.game(0.54)
    tick(sandbox)
    (body,) = receiver.about("filled")
    assert body.count("Bought") == 1
    assert strict.home in body
    assert all("(paper)" in alert["title"] for alert in receiver.alerts)


def test_fee_above_the_expected_is_told(sandbox, receiver):
    def overcharge(body):
        for fill in body["fills"]:
            fill["fee_cost"] = "0.2500"

    sandbox.kalshi.inject(faults.rewrite(overcharge), "GET", "/portfolio/fills", times=None)
    sandbox.game()
    tick(sandbox)
    tick(sandbox)
    (body,) = receiver.about("fee above the expected")
    assert "fee $0.2500" in body


def test_halt_is_told_with_an_id_that_clears_it_as_a_setting(sandbox, receiver):
    tick(sandbox)
    sandbox.daemon.halt()
    tick(sandbox)
    tick(sandbox)
    (body,) = receiver.about("halted")
    halt = int(body.partition("TRADER_RESUME=")[2].split()[0])
    sandbox.restart(trader_resume=halt)
    sandbox.game()
    tick(sandbox)
    assert len(sandbox.exchange.orders) == len(receiver.about("resumed")) == 1


def test_drawdown_of_15_percent_is_warned_of_once(sandbox, receiver):
    for warnings in (0, 0, 1, 1):
        game = sandbox.game(0.66)
        tick(sandbox)
        sandbox.finish(game, 0)
        tick(sandbox, hours=24)
        assert (
            len(receiver.about("drawdown warning")) == warnings == (sandbox.portfolio().drawdown > D("0.15"))
        )


def test_implausible_edge_is_told_once_though_it_comes_and_goes(sandbox, receiver):
    game = sandbox.game()
    for chance in (0.70, 0.50, 0.70):
        sandbox.believe(game, chance)
        tick(sandbox)
    (body,) = receiver.about("implausible edge refused")
    assert body.startswith("BOS at NYY")
    assert "18.2 points" in body


def test_unfunded_shard_is_told_once_a_day(sandbox, receiver):
    sandbox.exchange.fund(SHARD, -1000)
    sandbox.game(hours=40)
    for _ in range(3):
        tick(sandbox)
    (body,) = receiver.about(": needs attention")
    assert "fund shard 3 at kalshi.com" in body
    tick(sandbox, hours=24)
    assert len(receiver.about(": needs attention")) == 2


def test_rejection_is_told_once_in_the_exchanges_words(sandbox, receiver):
    sandbox.kalshi.inject(faults.status(400, {"error": {"code": "odd_lot"}}), *CREATE, times=None)
    sandbox.game()
    for _ in range(4):
        tick(sandbox)
    (body,) = receiver.about("order rejected")
    assert "odd_lot" in body
    assert receiver.about(": needs attention") == []


def test_repeated_failure_is_told_once_and_again_on_recovery_and_only_good_ticks_ping(sandbox, receiver):
    tick(sandbox)
    for failures, told in ((2, 0), (6, 1)):
        sandbox.mlb.inject(faults.status(500), times=None)
        assert not any(tick(sandbox) for _ in range(failures))
        sandbox.mlb.heal()
        assert tick(sandbox)
        assert len(receiver.about("ticks are failing")) == len(receiver.about("recovered")) == told
    assert "HTTP 500" in receiver.about("ticks are failing")[0]
    assert receiver.pings == 3


def test_game_day_with_nothing_priced_is_told_at_its_first_pitch_with_the_reason(sandbox, receiver):
    sandbox.game().game.name_starter("NYY", None)
    tick(sandbox)
    tick(sandbox, hours=6)
    assert receiver.about("nothing was priced") == []
    tick(sandbox, hours=1)
    tick(sandbox, hours=1)
    (body,) = receiver.about("nothing was priced")
    assert "a probable starter is not named" in body


def test_off_day_and_a_day_that_was_priced_once_are_not_told(sandbox, receiver):
    tick(sandbox)
    game = sandbox.game(0.50, hours=31)
    tick(sandbox, hours=24)
    game.game.name_starter("NYY", None)
    for _ in range(3):
        tick(sandbox, hours=4)
    assert receiver.about("nothing was priced") == []


def test_summary_comes_each_morning_with_the_head_and_the_why(sandbox, receiver):
    sandbox.game(0.53, hours=40)
    tick(sandbox)
    tick(sandbox, hours=20)
    assert len(receiver.about("daily summary")) == 1
    tick(sandbox, hours=1)
    seq, digest = head(sandbox.daemon.database)
    tick(sandbox)
    _, body = receiver.about("daily summary")
    assert body.startswith("No edge: the best is +1.2 points")
    assert f"Ledger head: {seq}:{digest}" in body
    assert "live strict: equity $100.00" in body


def test_new_settings_are_checked_once_with_the_limits_in_dollars(sandbox, receiver):
    tick(sandbox)
    sandbox.restart(port=9000)
    tick(sandbox)
    sandbox.restart(trader_bankroll=400, trader_protocol="day_cap = 0.2")
    tick(sandbox)
    tick(sandbox)
    first, second = receiver.about("new settings checked")
    assert "REAL MONEY" in first
    assert "its caps are $10.00 on one game, $25.00 placed in one day" in first
    assert "$20.00 placed in one day" in second.partition("From tomorrow")[0]
    assert "$40.00 on one game, $80.00 placed in one day" in second.partition("From tomorrow")[2]


def test_settings_first_met_by_a_failing_tick_are_checked_again_by_a_good_one(sandbox, receiver):
    sandbox.mlb.inject(faults.status(500), times=None)
    tick(sandbox)
    tick(sandbox)
    sandbox.mlb.heal()
    tick(sandbox)
    assert len(receiver.about("new settings need attention")) == 1
    assert "Shard 3 has $1,000.00" in receiver.about("new settings checked")[0]


def test_alerts_turned_on_late_do_not_retell_old_fills(sandbox, receiver):
    sandbox.game()
    sandbox.tick()
    sandbox.clock.time += timedelta(days=2)
    tick(sandbox)
    assert receiver.about("daily summary")
    assert not receiver.about("filled")
