"""Nothing public gives away the account's cash or the operator's own bets."""

from datetime import date
from decimal import Decimal

from markets.contract import Side
from markets.skips import Reason
from strategy.accounting import entries
from tests.sandbox import SHARD, Sandbox
from tests.trader.web.visitor import Visitor
from trader.risk.privacy import CashRounding

D = Decimal


def public(sandbox):
    """The ledger, and all that the site shows of the last tick."""
    with Visitor(sandbox) as site:
        paths = ("/ledger.jsonl", "/slate", "/api/slate", "/api/status", "/metrics")
        return b"".join(site.get(path).raise_for_status().content for path in paths)


def after_a_tick(path, cash, games, operators_bet=None):
    with Sandbox(f"sqlite:///{path}.db", over_http=False) as sandbox:
        listed = [sandbox.game(0.645) for _ in range(games)]
        if operators_bet:
            sandbox.exchange.place(listed[0].away, Side.YES, D("0.98"), operators_bet)
        sandbox.exchange.fund(SHARD, D(cash) - sandbox.exchange.cash())
        report = sandbox.tick()
        assert sandbox.held("paper/strict") == sandbox.held()
        return public(sandbox), report


def test_balances_within_one_game_cap_leave_the_same_public_record(tmp_path):
    (low, report), (high, _) = (after_a_tick(tmp_path / cash, cash, 3) for cash in ("10.05", "19.95"))
    assert low == high
    assert (report.placed["live"], report.skips) == (1, {Reason.SHARD_UNFUNDED: 2})
    assert b"shard_unfunded" not in low


def test_operators_bet_and_a_short_shard_leave_the_same_public_record(tmp_path):
    theirs, report = after_a_tick(tmp_path / "theirs", "500", 1, operators_bet=40)
    assert theirs == after_a_tick(tmp_path / "short", "3.17", 1)[0]
    assert report.skips == {Reason.ACCOUNT: 1}


def test_order_cancelled_for_the_operators_bet_is_cancelled_on_paper_too(sandbox):
    game = sandbox.game(0.645, size=2)
    sandbox.tick()
    sandbox.exchange.place(game.away, Side.YES, D("0.98"), 5)
    sandbox.tick()
    cancelled = {(e.mode, e.reason) for e in sandbox.entries(entries.Cancellation) if e.portfolio == "strict"}
    assert cancelled == {("live", "withheld"), ("paper", "withheld")}


def test_further_days_of_shortage_go_by_a_secret_reserve():
    def second_day():
        rounding = CashRounding()
        assert not rounding.affords(D(6), D(5), D(0), D(10), date(2026, 4, 14))
        return rounding.affords(D(6), D(15), D(0), D(10), date(2026, 4, 15))

    assert {second_day() for _ in range(60)} == {True, False}
