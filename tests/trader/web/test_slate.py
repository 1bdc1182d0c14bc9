"""The slate and a game's page. Every game and price here is synthetic."""

from decimal import Decimal as D

import pytest

from markets.book import Book
from markets.contract import Contract
from tests.sandbox import FEES, SHARD, book
from tests.trader.simulator.faults import status
from trader.engine.slate import SLATE


def list_total(sandbox, listed, strike, bid, ask):
    event = listed.event.replace("KXMLBGAME", "KXMLBTOTAL")
    contract = Contract(
        ticker=f"{event}-{strike + 1}",
        event=event,
        series="KXMLBTOTAL",
        shard=SHARD,
        fees=FEES,
        strike=strike + D("0.5"),
        strike_type="greater",
    )
    sandbox.exchange.list_contract(contract, book(bid, ask))
    return contract.ticker


def slate_bet(sandbox, name):
    return next(bet for bet in SLATE.get(sandbox.daemon.database).games[0].bets if bet.name == name)


def test_game_with_an_open_bet_on_another_market_says_so(site, direct_sandbox):
    direct_sandbox.restart(trader_live=False)
    ticker = list_total(direct_sandbox, direct_sandbox.game(p=0.49), 8, "0.02", "0.98")
    direct_sandbox.tick()
    assert "No order: the edge is too small" in site.read("/slate")

    fair = round(slate_bet(direct_sandbox, "total runs").lines[0].chance, 2)
    direct_sandbox.quote(ticker, fair - D("0.11"), fair - D("0.10"))
    direct_sandbox.tick()
    page = site.read("/slate")
    assert "unproven Paper backs over 8.5" in page
    assert "Nothing in strict on the winner market: the edge is too small" in page
    assert "No order" not in page


def test_card_counts_only_the_markets_that_kalshi_lists(site, direct_sandbox):
    game = direct_sandbox.game()
    direct_sandbox.tick()
    assert "more market" not in site.read("/slate")
    list_total(direct_sandbox, game, 8, "0.02", "0.98")
    direct_sandbox.tick(minutes=6)
    assert "1 more market " in site.read("/slate")


def test_club_backed_by_yes_and_by_no_is_one_holding_with_what_rests(site, direct_sandbox):
    game = direct_sandbox.game(p=0.57)
    direct_sandbox.tick()
    direct_sandbox.believe(game, 0.64)
    direct_sandbox.quote(game.home, "0.58", "0.60")
    direct_sandbox.exchange.set_book(game.away, Book.of([(D("0.52"), D(5))], [(D("0.46"), D(99))]))
    direct_sandbox.tick()
    assert direct_sandbox.held() == {game.home: 5, game.away: -5}
    resting = sum(order.pending for order in direct_sandbox.orders())
    page = site.read("/slate")
    assert resting and f"Holds 10 on NYY at 49¢, with {resting:.0f} more on order" in page
    assert "+14.2 points, on NYY. That is 64.0%, less 48¢ for NO on BOS and a fee of 1.75¢" in page


def test_schedule_that_fails_leaves_the_last_slate_marked_as_old(site, direct_sandbox):
    game = direct_sandbox.game(p=0.59, hours=2)
    direct_sandbox.tick()
    direct_sandbox.mlb.inject(status(503), "GET", "/schedule", times=None)
    for _ in range(2):
        direct_sandbox.tick()
        for path in ("/slate", f"/slate/{game.game.id}"):
            page = site.read(path)
            assert "Old: as of 14 Apr 2026, 12:01 EDT" in page
            assert "Holds 7 on NYY" in page
            assert "No further order: the schedule could not be fetched" in page

    direct_sandbox.tick(hours=2)
    assert "BOS at NYY" not in site.read("/slate")
    assert "the last tick failed" in site.get(f"/slate/{game.game.id}").text


def test_slate_is_new_again_when_the_schedule_is_back(site, direct_sandbox):
    direct_sandbox.game()
    direct_sandbox.tick()
    direct_sandbox.mlb.inject(status(503), "GET", "/schedule", times=None)
    assert direct_sandbox.tick().failures
    direct_sandbox.mlb.rules.clear()
    direct_sandbox.tick()
    assert "BOS at NYY" in site.read("/slate")
    assert "Old:" not in site.read("/slate")


def test_slate_names_a_new_live_rule_before_its_first_order(site, direct_sandbox):
    direct_sandbox.game(p=0.49)
    direct_sandbox.tick()
    direct_sandbox.restart(trader_protocol='live_portfolio = "loose"')
    direct_sandbox.tick()
    assert "orders are the loose portfolio" in site.read("/slate")


def test_starter_with_a_comma_in_his_name_is_on_the_card(site, direct_sandbox):
    direct_sandbox.game()
    direct_sandbox.tick()
    slate = SLATE.get(direct_sandbox.daemon.database)
    slate.games[0].notes["home starter"] = "Lance McCullers, Jr."
    SLATE.put(direct_sandbox.daemon.database, slate)
    assert "Home starter: Lance McCullers, Jr." in site.read("/slate")


def test_means_on_a_games_page_include_the_tail_that_is_not_drawn(site, direct_sandbox):
    game = direct_sandbox.game()
    direct_sandbox.tick()
    drawn = [
        each for bet in SLATE.get(direct_sandbox.daemon.database).games[0].bets for each in bet.distributions
    ]
    assert [sum(each.pmf) for each in drawn] == pytest.approx([1] * 4, abs=1e-4)
    for each in drawn:
        mean = sum(count * chance for count, chance in enumerate(each.pmf))
        assert f"{each.title} Mean {mean:.1f}" in site.read(f"/slate/{game.game.id}")


def test_refused_ladder_shows_its_largest_edge(site, direct_sandbox):
    game = direct_sandbox.game()
    for strike in (4, 5, 6):
        list_total(direct_sandbox, game, strike, *(("0.19", "0.20") if strike == 5 else ("0.34", "0.35")))
    direct_sandbox.tick()
    (chance,) = (
        line.chance for line in slate_bet(direct_sandbox, "total runs").lines if "5.5" in line.outcome
    )
    edge = 100 * (chance - D("0.2112"))
    assert f"Best net edge +{edge:.1f} points, on over 5.5 runs" in site.read(f"/slate/{game.game.id}")
