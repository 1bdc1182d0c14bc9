"""A bet's figures, on every page and in every export that has them. Every game and price is synthetic."""

import csv
import io
import re
from datetime import UTC, datetime
from decimal import Decimal as D

import pytest

from markets.contract import Side
from strategy.accounting import entries
from tests.publisher import trader
from tests.sandbox import CREATE, SHARD, Sandbox
from tests.trader.simulator import faults
from tests.trader.web.visitor import Visitor, addresses
from wire.clock import ManualClock

MINUS = "\N{MINUS SIGN}"


def rows(site, path):
    return list(csv.DictReader(io.StringIO(site.get(path).raise_for_status().text)))


def live_bet(site):
    return site.json("/api/bets?portfolio=live")["bets"][0]


def sell_three_of_seven(sandbox, hours=7):
    """Bought at 50 cents and sold at 30: a loss of 60 cents, and fees of 5.25 and 4.41."""
    game = sandbox.game(p=0.59, hours=hours)
    sandbox.tick()
    sandbox.believe(game, 0.31)
    sandbox.quote(game.home, "0.30", "0.32")
    sandbox.exchange.place(game.home, Side.NO, D("0.70"), 3)
    sandbox.tick(minutes=10)
    return game


def test_part_sold_by_hand_counts_alike_everywhere_before_and_after_the_rest_settles(site, direct_sandbox):
    def agreed():
        shown, (row,) = site.json("/api/stake")["portfolios"][0], rows(site, "/bets.csv?portfolio=live")
        total = rows(site, "/tax-2026.csv")[-1]
        profits = shown["profit"], shown["record"]["profit"], row["profit"], total["net"]
        (profit,) = {*map(D, profits), D(shown["curve"]["points"][-1][1]) - 100}
        assert profit == direct_sandbox.verify().portfolios["live"].profit
        assert D(shown["record"]["fees"]) == D(total["fees"])
        assert shown["curve"]["worst_drawdown"] == pytest.approx(0.006966)
        return profit, D(total["fees"]), row

    game = sell_three_of_seven(direct_sandbox)
    profit, fees, row = agreed()
    assert (profit, fees, row["status"], D(row["sold"])) == (D("-0.6966"), D("0.0966"), "open", 3)
    assert "on 0 settled bets, and on the closed part of 1 open bet" in site.read("/")
    assert f"{MINUS}$0.70 3 sold, the rest open" in site.read("/bets?portfolio=live")
    assert re.search(r"strict +live +0 +-\$0.70 +0.7%", trader("record")[1])

    direct_sandbox.finish(game)
    direct_sandbox.tick(hours=11)
    profit, fees, row = agreed()
    assert (profit, fees) == (D("1.2334"), D(row["fees"]))


def test_part_sold_in_december_is_taxed_in_that_year_and_the_rest_in_the_next():
    clock = ManualClock(datetime(2026, 12, 31, 20, tzinfo=UTC))
    with Sandbox(clock=clock, over_http=False) as sandbox, Visitor(sandbox) as site:
        game = sell_three_of_seven(sandbox, hours=20)
        clock.sleep(24 * 3600)
        sandbox.finish(game)
        sandbox.tick()
        assert {"/tax-2026.csv", "/tax-2027.csv"} <= addresses(site.get("/ledger").text)
        (sale, _), (rest, _) = rows(site, "/tax-2026.csv"), rows(site, "/tax-2027.csv")
    shown = [
        (row["closed_by"], *(D(row[name]) for name in ("count", "cost", "proceeds"))) for row in (sale, rest)
    ]
    assert shown == [("sale", 3, D("1.5"), D("0.9")), ("settlement", 4, 2, 4)]


def test_bet_of_several_orders_has_the_edge_of_what_was_bought(site, direct_sandbox):
    game = direct_sandbox.game(p=0.65)
    direct_sandbox.kalshi.inject(faults.status(400, {"error": {"code": "invalid_order"}}), *CREATE)
    direct_sandbox.tick()
    for chance in (0.57, 0.61):
        direct_sandbox.believe(game, chance)
        direct_sandbox.tick(hours=1, minutes=5)
    assert [order.filled for order in direct_sandbox.orders()] == [0, 5, 4]
    page = site.read(f"/bets/{live_bet(site)['id']}")
    assert "Our chance 58.8% a net edge of +7.0 points on what was bought" in page


def test_postponed_games_bet_is_a_void_that_is_neither_scored_nor_won(site, direct_sandbox):
    game = direct_sandbox.game(p=0.59)
    direct_sandbox.tick()
    game.game.postpone()
    direct_sandbox.exchange.settle(game.home, D("0.56"))
    direct_sandbox.exchange.settle(game.away, D("0.44"))
    direct_sandbox.tick(hours=11)
    page = site.read(f"/bets/{live_bet(site)['id']}")
    assert "Void: +$0.30 7 paid at $0.56 each. Kalshi ruled neither yes nor no" in page
    assert "The forecast was not scored" in page
    assert "It counts" not in page
    assert "of which 0 won" in site.read("/")
    assert "Void paid 56¢" in site.read("/picks")
    assert site.json("/api/model")["scores"]["contracts"] == 0


def test_each_period_of_the_live_record_is_under_its_own_rules_name(site, direct_sandbox):
    for rule, value in (("strict", 1), ("loose", 0)):
        direct_sandbox.restart(trader_protocol=f'live_portfolio = "{rule}"')
        games = [direct_sandbox.game(p=0.59) for _ in range(2)]
        direct_sandbox.tick()
        for game in games:
            direct_sandbox.finish(game, value)
        direct_sandbox.tick(days=1)
    page = site.read("/")
    assert "The Stake · strict, then loose" in page
    assert "strict 14 Apr 2026 to 14 Apr 2026 2 +$6.76" in page
    assert f"loose 15 Apr 2026 to 15 Apr 2026 2 {MINUS}$7.24" in page
    assert [row["portfolio"] for row in rows(site, "/bets.csv?portfolio=live")] == ["strict"] * 2 + [
        "loose"
    ] * 2
    assert [(each["mode"], each["pairs"]) for each in site.json("/api/parlays")] == [
        ("live", 1),
        ("paper", 2),
    ]
    assert re.search(r"under strict +live +2 +\+\$6.76", trader("record")[1])
    assert "every rule that it has followed" in trader("status")[1]


def test_portfolio_without_caps_says_why_its_cash_is_negative_and_its_drawdown_total(site, direct_sandbox):
    direct_sandbox.restart(trader_bankroll=15)
    games = [direct_sandbox.game(p=0.53) for _ in range(2)]
    direct_sandbox.tick()
    assert "Its cash is below zero" in site.read("/?portfolio=paper/shadow")
    assert "shadow (paper): Its cash is below zero" in trader("status")[1]
    assert "100%" not in site.read("/?portfolio=paper/shadow")
    for game in games:
        direct_sandbox.finish(game, 0)
    direct_sandbox.tick(hours=11)
    for said in (site.read("/"), site.read("/?portfolio=paper/shadow"), trader("record")[1]):
        assert "a drawdown is shown as no more than 100%" in said


def test_large_fills_fee_is_in_dollars(site, direct_sandbox):
    direct_sandbox.restart(trader_bankroll=5000)
    direct_sandbox.exchange.fund(SHARD, 4000)
    direct_sandbox.game(p=0.59)
    direct_sandbox.tick()
    (fill,) = direct_sandbox.entries(entries.Fill, mode="live")
    assert f"for a fee of ${fill.fee:.4f}." in site.read(f"/bets/{fill.position}")
    assert fill.fee > 6


def test_csv_link_keeps_the_pages_filters(site, traded):
    address = "/bets.csv?portfolio=live&status=settled"
    assert address in addresses(site.get("/bets?portfolio=live&status=settled").text)
    assert [(row["mode"], row["status"]) for row in rows(site, address)] == [("live", "settled")] * 2
    assert site.get("/bets.csv?portfolio=mine").status_code == 404
