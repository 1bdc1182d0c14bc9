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
from tests.trader.web.visitor import Visitor
from trader.alerts.rules import AlertHistory, AlertRules
from trader.reporting.exports import bets_csv, ledger_lines, tax_csv
from trader.reporting.history import SettledHistory
from trader.risk.promotion import forward_records

D = Decimal
NO_VALUE = ("settlement_value_dollars",)


def bought(sandbox):
    """Twelve contracts at 0.50, for $6.21."""
    game = sandbox.game(0.645, hours=1)
    sandbox.tick()
    assert sandbox.held() == {game.home: 12}
    return game


def won(sandbox):
    game = bought(sandbox)
    sandbox.tick(minutes=40)
    sandbox.clock.sleep(4 * 3600)
    sandbox.finish(game)
    sandbox.tick()
    assert sandbox.portfolio().profit == D("5.79")
    return game


def reverse(sandbox, game, value=0):
    sandbox.exchange.settle(game.home, value)
    sandbox.exchange.settle(game.away, 1 - value)


def rows(pieces):
    return list(csv.DictReader(io.StringIO(b"".join(pieces).decode("utf-8-sig"))))


def assert_shows_what_was_paid(sandbox):
    """In the portfolio, the figures and both CSVs, and with nothing more for a later tick to correct."""
    database, profit = sandbox.daemon.database, sandbox.exchange.cash() - 1000
    sandbox.assert_agrees_with_exchange()
    assert sandbox.portfolio().profit == profit
    assert SettledHistory(database).catch_up().results("live")["profit"].sum() == profit * 10**6
    assert sum(D(row["profit"]) for row in rows(bets_csv(database)) if row["mode"] == "live") == profit
    assert D(rows(tax_csv(database, 2026))[-1]["net"]) == profit
    corrections = sandbox.entries(entries.Correction)
    assert sandbox.tick(minutes=10).failures == []
    assert sandbox.entries(entries.Correction) == corrections


def reasons(sandbox):
    return [entry.reason for entry in sandbox.entries(entries.Correction, mode="live")]


@pytest.mark.parametrize("value", [0, D("0.47")])
def test_changed_result_corrects_live_paper_and_grade_with_an_alert(sandbox, value):
    game = won(sandbox)
    history = SettledHistory(sandbox.daemon.database).catch_up()
    reverse(sandbox, game, value)
    report = sandbox.tick(days=6)

    assert sandbox.portfolio().profit == sandbox.portfolio("paper/strict").profit == 12 * value - D("6.21")
    assert reasons(sandbox) == ["result"]
    (regrade,) = sandbox.entries(entries.Regrade)
    assert {mark.outcome: mark.value for mark in regrade.marks}[game.clubs[1]] == value
    assert history.catch_up().marks("winner")["value"].tolist() == [float(m.value) for m in regrade.marks]
    alerts = {
        alert.title: alert.body
        for alert in AlertRules(sandbox.daemon, report, AlertHistory(cursor=0)).gather()
    }
    assert "changed the market's result" in alerts["Stakebook (live): record corrected"]
    assert_shows_what_was_paid(sandbox)


def test_reversed_result_is_scored_once_in_the_forward_record(sandbox):
    game = bought(sandbox)
    sandbox.tick(minutes=40)
    sandbox.finish(game)
    sandbox.tick(hours=4)
    models = {"winner": sandbox.entries(entries.Grade)[0].model}
    assert forward_records(sandbox.daemon.database, models)["winner"] == [pytest.approx(0.355**2 - 0.51**2)]
    reverse(sandbox, game)
    sandbox.tick()
    assert forward_records(sandbox.daemon.database, models)["winner"] == [pytest.approx(0.645**2 - 0.49**2)]


def test_site_tells_of_the_correction_and_shows_the_new_result(sandbox):
    reverse(sandbox, won(sandbox))
    sandbox.tick()
    with Visitor(sandbox) as site:
        page = site.read(f"/bets/{sandbox.orders()[0].id}")
        assert "changed the market's result" in page and "scored again" in page
        assert "6.21" in site.read("/") and "5.79" not in site.read("/")
        assert f"{sandbox.listed[0].clubs[1]} 64.5% 0.416 49.0% 0.240 No" in site.read("/picks")


def test_daemon_that_was_off_all_week_compares_once_before_it_trades_on(sandbox):
    game = won(sandbox)
    reverse(sandbox, game)
    sandbox.clock.sleep(20 * 86400)
    sandbox.game(0.645)
    sandbox.tick()
    assert sandbox.portfolio("paper/strict").profit == sandbox.portfolio().profit == D("-6.21")
    assert len(sandbox.entries(entries.Regrade)) == 1
    sandbox.assert_agrees_with_exchange()


def test_comparing_stops_after_the_week(sandbox):
    won(sandbox)
    sandbox.tick(days=8)
    sandbox.exchange.requests.clear()
    sandbox.tick()
    assert not [r for r in sandbox.exchange.requests if r.url.path.endswith(("/settlements", "/markets"))]


def test_payouts_are_still_compared_once_live_trading_is_off(sandbox):
    game = won(sandbox)
    sandbox.restart(trader_live=False)
    sandbox.exchange.settle(game.home, 1, paid=D(11))
    sandbox.tick(days=3)
    assert_shows_what_was_paid(sandbox)


def test_reversal_that_passes_the_brake_halts(sandbox):
    games = []
    for _ in range(2):
        today = [sandbox.game(0.645, hours=1) for _ in range(4)]
        sandbox.tick()
        for game in today:
            sandbox.finish(game)
        sandbox.tick(days=1)
        games += today
    for game in games:
        reverse(sandbox, game)
    sandbox.tick()
    assert [halt.reason for halt in sandbox.entries(entries.Halt)] == ["brake"]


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
def test_change_to_the_account_days_after_settlement_is_entered(sandbox, change):
    game = won(sandbox)
    sandbox.tick(days=5)
    reason, make = CHANGES[change]
    make(sandbox.exchange, game.home)
    sandbox.tick(days=1)
    assert reasons(sandbox) == [reason]
    assert_shows_what_was_paid(sandbox)


def test_payout_that_changes_before_the_market_does_is_counted_once(sandbox):
    game = won(sandbox)
    sandbox.exchange.settle(game.home, 1, paid=D(0))
    sandbox.tick()
    reverse(sandbox, game)
    sandbox.tick()
    assert [entry.profit for entry in sandbox.entries(entries.Correction, mode="live")] == [D("-6.21")] * 2
    assert_shows_what_was_paid(sandbox)


def test_changed_fee_of_a_sale_is_entered(sandbox):
    game = bought(sandbox)
    sandbox.exchange.place(game.home, Side.NO, D("0.52"), 12)
    sandbox.tick()
    sandbox.exchange.restate(sandbox.exchange.fills[-1], fee=D("0.50"))
    sandbox.tick()
    assert reasons(sandbox) == ["sale"]
    assert_shows_what_was_paid(sandbox)


def test_operators_own_contracts_in_our_market_stay_out_of_the_record(sandbox):
    game = bought(sandbox)
    sandbox.exchange.place(game.home, Side.YES, D("0.50"), 30)
    sandbox.finish(game)
    sandbox.tick(hours=4)
    sandbox.tick()
    assert (reasons(sandbox), sandbox.portfolio().profit) == ([], D("5.79"))


@pytest.mark.parametrize("value", [0, 1])
def test_result_without_a_value_settles_by_the_result(sandbox, value):
    game = bought(sandbox)
    sandbox.exchange.settle(game.home, value, hide=NO_VALUE)
    sandbox.tick(hours=4)
    assert sandbox.portfolio("paper/strict").profit == 12 * value - D("6.21")
    assert_shows_what_was_paid(sandbox)


def test_market_with_no_readable_value_counts_as_lost_until_its_payout_is_listed(sandbox):
    game = bought(sandbox)
    sandbox.tick(hours=4)
    sandbox.lag_records(30)
    sandbox.exchange.settle(game.home, D("0.47"), hide=NO_VALUE)
    assert "counts as lost" in " ".join(sandbox.tick().warnings)
    assert sandbox.portfolio().drawdown == D("0.0621")
    sandbox.tick(hours=1)
    assert sandbox.portfolio("paper/strict").profit == D("-6.21")
    assert_shows_what_was_paid(sandbox)


@pytest.mark.slow
@pytest.mark.parametrize("resumed", [True, False])
@pytest.mark.parametrize(("count", "cost"), [(-10, 0), (-10, -5), (-12, -6), (8, 4)])
def test_count_that_differs_ends_as_the_exchanges(sandbox, count, cost, resumed):
    game = bought(sandbox)
    sandbox.exchange.adjust(game.home, count, D(cost))
    sandbox.tick(minutes=55)
    assert [halt.reason for halt in sandbox.entries(entries.Halt)] == ["position_mismatch"]
    if resumed:
        sandbox.daemon.resume()
        sandbox.assert_agrees_with_exchange()
    sandbox.finish(game)
    sandbox.tick(hours=4)
    assert reasons(sandbox) == ["count"]
    assert_shows_what_was_paid(sandbox)


@pytest.mark.slow
@pytest.mark.parametrize("resumed", [True, False])
def test_sale_that_is_listed_only_after_settlement_is_counted_once(sandbox, resumed):
    game = bought(sandbox)
    sandbox.exchange.place(game.home, Side.NO, D("0.52"), 10)
    listed = sandbox.exchange.account.as_of(sandbox.clock.now()).fills
    sale = listed.pop()
    sandbox.tick(minutes=55)
    if resumed:
        sandbox.daemon.resume()
    sandbox.finish(game)
    sandbox.tick(hours=4)
    sandbox.assert_agrees_with_exchange()
    listed.append(sale)
    sandbox.tick(days=5)
    assert [entry.count for entry in sandbox.entries(entries.Exit)] == [10]
    assert_shows_what_was_paid(sandbox)


def test_fill_that_is_listed_only_after_settlement_is_counted_once(sandbox):
    game = sandbox.game(0.645, hours=1, size=2)
    sandbox.tick()
    sandbox.exchange.fill(sandbox.exchange.orders[0].id)
    listed = sandbox.exchange.account.as_of(sandbox.clock.now()).fills
    fill = listed.pop()
    sandbox.finish(game)
    sandbox.tick(days=2)
    sandbox.assert_agrees_with_exchange()
    listed.append(fill)
    sandbox.tick(days=4)
    assert sum(entry.count for entry in sandbox.entries(entries.Fill, mode="live")) == 12
    assert_shows_what_was_paid(sandbox)


def test_script_in_the_docs_follows_the_corrections(sandbox, tmp_path):
    game = won(sandbox)
    sandbox.exchange.adjust(game.home, -10, D(-4), D("0.25"))
    reverse(sandbox, game, D("0.47"))
    sandbox.tick()
    (tmp_path / "ledger.jsonl").write_bytes(b"".join(ledger_lines(sandbox.daemon.database)))
    manual = (Path(__file__).parents[2] / "docs/ledger.md").read_text()
    script = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    said = subprocess.check_output([sys.executable, "-c", script, tmp_path / "ledger.jsonl"], text=True)
    assert D(re.search(r"^live \S+ (\S+)$", said, re.MULTILINE)[1]) == sandbox.exchange.cash() - 1000


def test_games_that_swapped_ids_are_each_graded_on_one_games_markets_and_a_reversal_verifies(sandbox):
    games = [sandbox.game(hours=3 * number, clubs=("BOS", "NYY"), number=number) for number in (1, 2)]
    sandbox.tick()
    sandbox.swap_ids(*games)
    sandbox.tick()
    sandbox.clock.sleep(10 * 3600)
    for game in games:
        sandbox.finish(game)
    sandbox.tick()
    reverse(sandbox, games[0])
    sandbox.tick()
    sandbox.verify()
    assert [len(grade.marks) for grade in sandbox.entries(entries.Grade)] == [2, 2]
    assert len(sandbox.entries(entries.Regrade)) == 1
