"""Added portfolios, their own limits and fingerprints, and families named for real money."""

from datetime import timedelta
from decimal import Decimal

import pytest

from markets.skips import Reason
from strategy.accounting.entries import Intent, SkipEntry
from strategy.rule.config import load_rule
from strategy.rule.statement import state_live_rule
from tests.faults.audited_sandbox import AuditedSandbox
from tests.sandbox import FEES
from tests.trader.web.visitor import Visitor


def stakes(sandbox, key):
    return sum(order.count * order.cost for order in sandbox.orders(key))


def test_added_portfolios_trade_by_their_own_window_kelly_fraction_and_caps(direct_sandbox):
    direct_sandbox.restart(
        trader_bankroll=1000,
        trader_protocol="""
            portfolios.half.kelly_fraction = 0.125
            portfolios.small.game_cap = 0.01
            portfolios.late.opens_minutes = 60
            portfolios.eager.closes_minutes = 2
            portfolios.totals.families = ["total"]
        """,
    )
    listed = direct_sandbox.game(0.60)
    direct_sandbox.tick()
    [whole], [half] = direct_sandbox.orders("paper/strict"), direct_sandbox.orders("paper/half")
    assert half.count == whole.count // 2
    assert 9 < stakes(direct_sandbox, "paper/small") <= 10
    assert not direct_sandbox.orders("paper/late") and not direct_sandbox.orders("paper/totals")
    assert direct_sandbox.orders("paper/eager")[0].expires == listed.game.start - timedelta(minutes=2)
    assert whole.expires == listed.game.start - timedelta(minutes=10)

    direct_sandbox.tick(hours=6)
    assert direct_sandbox.orders("paper/late")
    direct_sandbox.verify()


def test_another_portfolios_wider_window_does_not_open_real_moneys(direct_sandbox):
    direct_sandbox.restart(trader_protocol="portfolios.eager.closes_minutes = 2")
    direct_sandbox.game(0.60, hours=0.1)
    direct_sandbox.tick()
    assert direct_sandbox.orders("paper/eager") and not direct_sandbox.exchange.orders
    skips = {(skip.portfolio, skip.reason) for skip in direct_sandbox.entries(SkipEntry, mode="live")}
    assert skips == {("strict", Reason.TOO_LATE)}


@pytest.mark.parametrize(("top", "most"), [("", 200), ("game_cap = 0.02", 20)])
def test_real_money_has_its_portfolios_caps_unless_the_rules_are_tighter(direct_sandbox, top, most):
    own = "portfolios.bold = {kelly_fraction = 1, game_cap = 0.2}"
    direct_sandbox.restart(trader_bankroll=1000, trader_protocol=f'live_portfolio = "bold"\n{top}\n{own}')
    direct_sandbox.game(0.645)
    direct_sandbox.tick()
    assert most - 1 < stakes(direct_sandbox, "live") <= most
    assert direct_sandbox.held("paper/bold") == direct_sandbox.held() == direct_sandbox.exchange.positions


@pytest.mark.parametrize(
    ("key", "top", "own", "bound"),
    [
        ("kelly_fraction", "0.1", "0.5", "0.1"),
        ("kelly_fraction", "0.2", "0.1", "0.1"),
        ("day_cap", "0.3", "0.5", "0.3"),
        ("date_cap", "0.1", "0.5", "0.1"),
        ("open_cap", "0.1", "0.9", "0.1"),
        ("open_cap", "0.50", "0.9", "0.9"),  # A copy of the defaults' file.
        ("opens_minutes", "120", "inf", "120"),
        ("closes_minutes", "30", "1", "30"),
    ],
)
def test_live_portfolio_has_the_tighter_of_each_limit_and_paper_keeps_its_own(key, top, own, bound):
    rule = load_rule(f"{key} = {top}\nportfolios.strict.{key} = {own}\nportfolios.other.{key} = {own}")
    live, other = (getattr(rule.for_portfolio(rule.portfolios[name]), key) for name in ("strict", "other"))
    assert (float(live), float(other)) == (float(bound), float(own))


def test_change_to_one_portfolio_leaves_the_others_fingerprints(direct_sandbox):
    for protocol in ("", "portfolios.loose.game_cap = 0.05\nportfolios.extra.min_edge = 0.03"):
        direct_sandbox.restart(trader_protocol=protocol)
        direct_sandbox.game(0.60)
        direct_sandbox.tick()
    seen = {}
    for intent in direct_sandbox.entries(Intent):
        seen.setdefault(intent.portfolio, set()).add(intent.protocol)
    assert [len(seen[name]) for name in ("strict", "shadow", "loose", "extra")] == [1, 1, 2, 1]
    direct_sandbox.verify()


def test_removed_portfolio_has_its_orders_cancelled_and_its_positions_settled(direct_sandbox):
    direct_sandbox.restart(trader_protocol="portfolios.extra.min_edge = 0.03")
    listed = direct_sandbox.game(0.60, size=2)
    direct_sandbox.tick()
    direct_sandbox.quote(listed.home, "0.48", "0.52")
    direct_sandbox.restart(trader_protocol="")
    direct_sandbox.tick()
    assert [order.pending for order in direct_sandbox.orders("paper/extra")] == [0]
    direct_sandbox.finish(listed)
    direct_sandbox.tick(hours=10)
    assert direct_sandbox.verify().portfolios["paper/extra"].equity > 100


def test_order_is_cancelled_when_its_family_leaves_the_portfolio(direct_sandbox):
    listed = direct_sandbox.game(0.60, size=2)
    direct_sandbox.tick()
    direct_sandbox.quote(listed.home, "0.48", "0.52")
    direct_sandbox.restart(trader_protocol='portfolios.strict.families = ["total"]')
    direct_sandbox.tick()
    assert [(order.filled, order.remaining) for order in direct_sandbox.exchange.orders] == [(2, 0)]


def test_named_family_trades_real_money_and_is_shown_as_unproven():
    with AuditedSandbox(over_http=False, bankroll=5000) as sandbox:
        sandbox.promotes_totals = False
        sandbox.restart(trader_protocol='live_families = ["total"]')
        listed = sandbox.game(0.60)
        sandbox.list_ladder(listed, FEES)
        sandbox.quote(sandbox.tickers[listed.event][3], "0.44", "0.46")
        sandbox.tick()

        assert sandbox.held("paper/strict") == sandbox.held() and not sandbox.held("paper/unproven")
        live = {intent.family: intent.unproven for intent in sandbox.entries(Intent, mode="live")}
        assert live == {"winner": False, "total": True}
        sandbox.verify()
        with Visitor(sandbox) as visitor:
            assert "Unproven, but named for real money" in visitor.read("/model")
    said = state_live_rule(sandbox.daemon.rule.rules, Decimal(100))
    assert "it trades total even while unproven" in said


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        ('live_families = ["totals"]', "Did you mean total?"),
        ('portfolios.extra.families = ["winer"]', "Did you mean winner?"),
        ('live_families = ["futures"]', "trades only on paper"),
        ('live_families = ["match"]', "TRADER_SPORTS leaves out"),
    ],
)
def test_family_that_cannot_be_traded_fails_the_tick(direct_sandbox, protocol, message):
    direct_sandbox.restart(trader_protocol=protocol)
    assert message in str(direct_sandbox.tick().failures)
