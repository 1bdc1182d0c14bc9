"""Whatever Kalshi paid is what the ledger ends up showing."""

import csv
import io
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from markets.contract import Side
from strategy.accounting import entries
from tests.trader.web.scene import Visitor
from trader.alerts.rules import AlertHistory, AlertRules
from trader.reporting.exports import bets_csv, ledger_lines, tax_csv
from trader.reporting.history import History
from trader.risk.promotion import forward_records

D = Decimal
NO_VALUE = ("settlement_value_dollars",)


def bought(rig):
    """Twelve contracts at 0.50, for $6.21."""
    game = rig.game(0.645, hours=1)
    rig.tick()
    assert rig.held() == {game.home: 12}
    return game


def won(rig):
    game = bought(rig)
    rig.tick(minutes=40)
    rig.clock.sleep(4 * 3600)
    rig.finish(game)
    rig.tick()
    assert rig.portfolio().profit == D("5.79")
    return game


def reverse(rig, game, value=0):
    rig.exchange.settle(game.home, value)
    rig.exchange.settle(game.away, 1 - value)


def rows(pieces):
    return list(csv.DictReader(io.StringIO(b"".join(pieces).decode("utf-8-sig"))))


def assert_shows_what_was_paid(rig):
    """In the portfolio, the figures and both CSVs, and with nothing more for a later tick to correct."""
    database, profit = rig.daemon.database, rig.exchange.cash() - 1000
    rig.assert_agrees_with_exchange()
    assert rig.portfolio().profit == profit
    assert History(database).catch_up().results("live")["profit"].sum() == profit * 10**6
    assert sum(D(row["profit"]) for row in rows(bets_csv(database)) if row["mode"] == "live") == profit
    assert D(rows(tax_csv(database, 2026))[-1]["net"]) == profit
    corrections = rig.entries(entries.Correction)
    assert rig.tick(minutes=10).failures == []
    assert rig.entries(entries.Correction) == corrections


def reasons(rig):
    return [entry.reason for entry in rig.entries(entries.Correction, mode="live")]


@pytest.mark.parametrize("value", [0, D("0.47")])
def test_changed_result_corrects_live_paper_and_grade_with_an_alert(rig, value):
    game = won(rig)
    history = History(rig.daemon.database).catch_up()
    reverse(rig, game, value)
    report = rig.tick(days=6)

    assert rig.portfolio().profit == rig.portfolio("paper/strict").profit == 12 * value - D("6.21")
    assert reasons(rig) == ["result"]
    (regrade,) = rig.entries(entries.Regrade)
    assert {mark.outcome: mark.value for mark in regrade.marks}[game.clubs[1]] == value
    assert history.catch_up().marks("winner")["value"].tolist() == [float(m.value) for m in regrade.marks]
    alerts = {
        alert.title: alert.body for alert in AlertRules(rig.daemon, report, AlertHistory(cursor=0)).gather()
    }
    assert "changed the market's result" in alerts["Stakebook (live): record corrected"]
    assert_shows_what_was_paid(rig)


def test_reversed_result_is_scored_once_in_the_forward_record(rig):
    game = bought(rig)
    rig.tick(minutes=40)
    rig.finish(game)
    rig.tick(hours=4)
    models = {"winner": rig.entries(entries.Grade)[0].model}
    assert forward_records(rig.daemon.database, models)["winner"] == [pytest.approx(0.355**2 - 0.51**2)]
    reverse(rig, game)
    rig.tick()
    assert forward_records(rig.daemon.database, models)["winner"] == [pytest.approx(0.645**2 - 0.49**2)]


def test_site_tells_of_the_correction_and_shows_the_new_result(rig):
    reverse(rig, won(rig))
    rig.tick()
    with Visitor(rig) as site:
        story = site.read(f"/bets/{rig.orders()[0].id}")
        assert "changed the market's result" in story and "scored again" in story
        assert "6.21" in site.read("/") and "5.79" not in site.read("/")
        assert f"{rig.listed[0].clubs[1]} 64.5% 49.0% No" in site.read("/picks")


def test_daemon_that_was_off_all_week_compares_once_before_it_trades_on(rig):
    game = won(rig)
    reverse(rig, game)
    rig.clock.sleep(20 * 86400)
    rig.game(0.645)
    rig.tick()
    assert rig.portfolio("paper/strict").profit == rig.portfolio().profit == D("-6.21")
    assert len(rig.entries(entries.Regrade)) == 1
    rig.assert_agrees_with_exchange()


def test_comparing_stops_after_the_week(rig):
    won(rig)
    rig.tick(days=8)
    rig.exchange.requests.clear()
    rig.tick()
    assert not [r for r in rig.exchange.requests if r.url.path.endswith(("/settlements", "/markets"))]


def test_payouts_are_still_compared_once_live_trading_is_off(rig):
    game = won(rig)
    rig.restart(trader_live=False)
    rig.exchange.settle(game.home, 1, paid=D(11))
    rig.tick(days=3)
    assert_shows_what_was_paid(rig)


def test_reversal_that_passes_the_brake_halts(rig):
    games = []
    for _ in range(2):
        today = [rig.game(0.645, hours=1) for _ in range(4)]
        rig.tick()
        for game in today:
            rig.finish(game)
        rig.tick(days=1)
        games += today
    for game in games:
        reverse(rig, game)
    rig.tick()
    assert [halt.reason for halt in rig.entries(entries.Halt)] == ["brake"]


CHANGES = {
    "less paid": ("payout", lambda x, t: x.settle(t, 1, paid=D(9))),
    "more paid": ("payout", lambda x, t: x.settle(t, 1, paid=D("12.50"))),
    "fee raised": ("fill", lambda x, t: x.restate(x.fills[0], fee=D("0.40"))),
    "fee refunded": ("fill", lambda x, t: x.restate(x.fills[0], fee=D(0))),
    "price changed": ("fill", lambda x, t: x.restate(x.fills[0], price=D("0.49"))),
    "fee charged later": ("fee", lambda x, t: x.adjust(t, fee=D("0.25"))),
    "trade undone": ("count", lambda x, t: (x.adjust(t, -10, D(-5)), x.settle(t, 1))),
}


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
def test_change_to_the_account_days_after_settlement_is_entered(rig, change):
    game = won(rig)
    rig.tick(days=5)
    reason, make = CHANGES[change]
    make(rig.exchange, game.home)
    rig.tick(days=1)
    assert reasons(rig) == [reason]
    assert_shows_what_was_paid(rig)


def test_payout_that_changes_before_the_market_does_is_counted_once(rig):
    game = won(rig)
    rig.exchange.settle(game.home, 1, paid=D(0))
    rig.tick()
    reverse(rig, game)
    rig.tick()
    assert [entry.profit for entry in rig.entries(entries.Correction, mode="live")] == [D("-6.21")] * 2
    assert_shows_what_was_paid(rig)


def test_changed_fee_of_a_sale_is_entered(rig):
    game = bought(rig)
    rig.exchange.place(game.home, Side.NO, D("0.52"), 12)
    rig.tick()
    rig.exchange.restate(rig.exchange.fills[-1], fee=D("0.50"))
    rig.tick()
    assert reasons(rig) == ["sale"]
    assert_shows_what_was_paid(rig)


def test_operators_own_contracts_in_our_market_stay_out_of_the_record(rig):
    game = bought(rig)
    rig.exchange.place(game.home, Side.YES, D("0.50"), 30)
    rig.finish(game)
    rig.tick(hours=4)
    rig.tick()
    assert (reasons(rig), rig.portfolio().profit) == ([], D("5.79"))


@pytest.mark.parametrize("value", [0, 1])
def test_result_without_a_value_settles_by_the_result(rig, value):
    game = bought(rig)
    rig.exchange.settle(game.home, value, hide=NO_VALUE)
    rig.tick(hours=4)
    assert rig.portfolio("paper/strict").profit == 12 * value - D("6.21")
    assert_shows_what_was_paid(rig)


def test_market_with_no_readable_value_counts_as_lost_until_its_payout_is_listed(rig):
    game = bought(rig)
    rig.tick(hours=4)
    rig.lag_records(30)
    rig.exchange.settle(game.home, D("0.47"), hide=NO_VALUE)
    assert "counts as lost" in " ".join(rig.tick().warnings)
    assert rig.portfolio().drawdown == D("0.0621")
    rig.tick(hours=1)
    assert rig.portfolio("paper/strict").profit == D("-6.21")
    assert_shows_what_was_paid(rig)


@pytest.mark.slow
@pytest.mark.parametrize("resumed", [True, False])
@pytest.mark.parametrize(("count", "cost"), [(-10, 0), (-10, -5), (-12, -6), (8, 4)])
def test_count_that_differs_ends_as_the_exchanges(rig, count, cost, resumed):
    game = bought(rig)
    rig.exchange.adjust(game.home, count, D(cost))
    rig.tick(minutes=55)
    assert [halt.reason for halt in rig.entries(entries.Halt)] == ["position_mismatch"]
    if resumed:
        rig.daemon.resume()
        rig.assert_agrees_with_exchange()
    rig.finish(game)
    rig.tick(hours=4)
    assert reasons(rig) == ["count"]
    assert_shows_what_was_paid(rig)


@pytest.mark.slow
@pytest.mark.parametrize("resumed", [True, False])
def test_sale_that_is_listed_only_after_settlement_is_counted_once(rig, resumed):
    game = bought(rig)
    rig.exchange.place(game.home, Side.NO, D("0.52"), 10)
    listed = rig.exchange.account.as_of(rig.clock.now()).fills
    sale = listed.pop()
    rig.tick(minutes=55)
    if resumed:
        rig.daemon.resume()
    rig.finish(game)
    rig.tick(hours=4)
    rig.assert_agrees_with_exchange()
    listed.append(sale)
    rig.tick(days=5)
    assert [entry.count for entry in rig.entries(entries.Exit)] == [10]
    assert_shows_what_was_paid(rig)


def test_fill_that_is_listed_only_after_settlement_is_counted_once(rig):
    game = rig.game(0.645, hours=1, size=2)
    rig.tick()
    rig.exchange.fill(rig.exchange.orders[0].id)
    listed = rig.exchange.account.as_of(rig.clock.now()).fills
    fill = listed.pop()
    rig.finish(game)
    rig.tick(days=2)
    rig.assert_agrees_with_exchange()
    listed.append(fill)
    rig.tick(days=4)
    assert sum(entry.count for entry in rig.entries(entries.Fill, mode="live")) == 12
    assert_shows_what_was_paid(rig)


def test_script_in_the_docs_follows_the_corrections(rig, tmp_path):
    game = won(rig)
    rig.exchange.adjust(game.home, -10, D(-4), D("0.25"))
    reverse(rig, game, D("0.47"))
    rig.tick()
    (tmp_path / "ledger.jsonl").write_bytes(b"".join(ledger_lines(rig.daemon.database)))
    manual = (Path(__file__).parents[2] / "docs/ledger.md").read_text()
    script = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    said = subprocess.check_output([sys.executable, "-c", script, tmp_path / "ledger.jsonl"], text=True)
    assert D(re.search(r"^live \S+ (\S+)$", said, re.MULTILINE)[1]) == rig.exchange.cash() - 1000
