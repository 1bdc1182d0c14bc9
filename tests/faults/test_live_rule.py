"""The rule that real money follows is the one that the operator set, and paper's twin follows it too."""

from decimal import Decimal

import pytest

from markets.skips import Reason
from strategy.accounting.entries import SkipEntry
from strategy.rule.config import load_rule
from strategy.rule.statement import state_live_rule
from tests.faults.audited_sandbox import AuditedSandbox
from tests.sandbox import FEES
from tests.trader.web.visitor import Visitor
from wire.errors import BadInput


@pytest.mark.parametrize("portfolio", ["early", "loose"])
def test_raised_min_edge_binds_real_money_whichever_portfolio_it_follows(direct_sandbox, portfolio):
    direct_sandbox.game(0.60, hours=30)
    direct_sandbox.restart(trader_protocol=f'live_portfolio = "{portfolio}"; min_edge = 0.10')
    direct_sandbox.tick()
    assert not direct_sandbox.exchange.orders

    direct_sandbox.restart(trader_protocol=f'live_portfolio = "{portfolio}"')
    direct_sandbox.tick()
    assert len(direct_sandbox.exchange.orders) == 1


@pytest.mark.parametrize(
    ("overrides", "least"),
    [
        ("min_edge = 0.04", "0.04"),
        ("min_edge = 0.05", "0.05"),
        ("min_edge = 0.01", "0.02"),
        ("min_edge = 0.10; portfolios.loose.min_edge = 0.03", "0.10"),
        ("min_edge = 0.06; portfolios.loose.min_edge = 0.08", "0.08"),
        ("min_edge = 0.05; portfolios.loose.min_edge = 0.02", "0.02"),  # A copy of the defaults' file.
    ],
)
def test_live_portfolio_asks_for_the_greater_edge_that_the_operator_set(overrides, least):
    rule = load_rule(f'live_portfolio = "loose"; {overrides}')
    assert rule.min_edge_of(rule.portfolios["loose"]) == Decimal(least)
    assert rule.min_edge_of(rule.portfolios["early"]) == Decimal("0.01")


def test_order_resting_above_a_lowered_max_price_is_cancelled(direct_sandbox):
    listed = direct_sandbox.game(0.60, size=2)
    direct_sandbox.tick()
    direct_sandbox.quote(listed.home, "0.48", "0.52")
    direct_sandbox.restart(trader_protocol="max_price = 0.45")
    direct_sandbox.tick()
    assert [(order.filled, order.remaining) for order in direct_sandbox.exchange.orders] == [(2, 0)]


def test_unproven_portfolio_cannot_be_the_live_one():
    with pytest.raises(BadInput, match="unproven trades only the families that real money may not"):
        load_rule('live_portfolio = "unproven"')


@pytest.mark.parametrize("twin", ["strict", "loose"])
def test_paper_twin_holds_what_live_holds_and_other_families_have_their_own_portfolio(twin):
    with AuditedSandbox(over_http=False, bankroll=5000) as sandbox:
        sandbox.promotes_totals = False
        sandbox.restart(trader_protocol=f'live_portfolio = "{twin}"')
        for _ in range(6):
            listed = sandbox.game(0.60)
            sandbox.list_ladder(listed, FEES)
            sandbox.quote(sandbox.tickers[listed.event][3], "0.44", "0.46")
        sandbox.tick()

        assert sandbox.held() and sandbox.held(f"paper/{twin}") == sandbox.held()
        assert {position.family for position in sandbox.portfolio("paper/unproven").open} == {"total"}
        skipped = {(skip.portfolio, skip.reason) for skip in sandbox.entries(SkipEntry, mode="paper")}
        assert (twin, Reason.GATE_CLOSED) in skipped


def test_statement_gives_the_live_portfolios_own_edge_window_and_caps_in_dollars():
    rule = load_rule('live_portfolio = "early"; opens_minutes = 1440; game_cap = 0.02')
    said = state_live_rule(rule.rules, Decimal(500))
    assert said.startswith("Portfolio early needs at least 1 point of edge after fees, judged on")
    assert "in winner only, from 1440 minutes until 10 minutes before the start" in said
    assert "$10.00 on one game, $125.00 placed in one day" in said


def test_model_page_states_the_rule_that_real_money_follows(direct_sandbox):
    direct_sandbox.restart(trader_protocol='live_portfolio = "loose"; min_edge = 0.08', trader_bankroll=300)
    direct_sandbox.tick()
    with Visitor(direct_sandbox) as visitor:
        page = visitor.read("/model")
    assert "Portfolio loose needs at least 8 points of edge after fees, from listing until 10 minutes" in page
    assert "On a bankroll of $300.00 its caps are $30.00 on one game, $75.00 placed in one day" in page
