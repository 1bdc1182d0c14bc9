"""Open positions at the bid, in `trader status`, on the site and in the daily summary."""

import json
from decimal import Decimal as D

from tests.commands import front_page, operator
from tests.receiver import Receiver, tick
from tests.trader.simulator import faults


def live(sandbox):
    return json.loads(operator(sandbox, "status", "--json")[1])["portfolios"][0]


def test_position_shows_its_date_bid_and_unrealised_profit_apart_from_realised(sandbox):
    receiver = sandbox.enter_context(Receiver())
    won, held = sandbox.game(), sandbox.game(hours=30)
    sandbox.tick()
    sandbox.finish(won)
    sandbox.quote(held.home, "0.56", "0.58")
    sandbox.restart(trader_alert_urls=receiver.address)
    tick(sandbox)
    sandbox.clock.sleep(180)

    portfolio = live(sandbox)
    (position,) = portfolio["positions"]
    # Five at 0.50 and $0.0875 of fees, against five at 0.56.
    assert (position["day"], D(position["bid"]), D(position["unrealised"])) == (
        "2026-04-15",
        D("0.56"),
        D("0.2125"),
    )
    assert [D(portfolio[key]) for key in ("profit", "unrealised", "equity")] == [
        D("2.4125"),
        D("0.2125"),
        D("102.4125"),
    ]
    row = f"2026-04-15 {held.home} yes 5.00 $2.59 0.560 3 min ago +$0.21"
    assert row in " ".join(operator(sandbox, "status")[1].split())
    assert all(words in front_page(sandbox) for words in ("15 Apr", "56¢", "3 min ago", "+$0.21"))
    (summary,) = receiver.about("daily summary")
    assert "live strict: equity $102.41, realised +$2.41, unrealised +$0.21, 1 open" in summary
    assert (
        "2026-04-15 TB at TOR: 5 on TOR, cost $2.59, bid 0.560 (under a minute ago), unrealised +$0.21"
        in summary
    )


def test_no_side_is_valued_at_its_own_bid_during_the_game_and_keeps_an_old_bid_if_the_book_fails(sandbox):
    game = sandbox.game(0.41)
    sandbox.tick()
    game.game.begin()
    sandbox.quote(game.home, "0.20", "0.25")
    sandbox.tick(hours=8)
    sandbox.kalshi.inject(faults.status(500), "GET", "/markets/orderbooks", times=None)
    assert sandbox.tick(hours=2).failures == []
    (position,) = live(sandbox)["positions"]
    assert (position["side"], D(position["bid"])) == ("no", D("0.75"))
    assert "2 hours ago" in operator(sandbox, "status")[1]


def test_position_that_nobody_bids_on_has_no_unrealised_profit_and_the_total_says_so(sandbox):
    game, _ = sandbox.game(), sandbox.game()
    sandbox.tick()
    sandbox.quote(game.home, None, "0.50")
    sandbox.tick()
    assert [held["unrealised"] for held in live(sandbox)["positions"] if held["ticker"] == game.home] == [
        None
    ]
    for shown in (operator(sandbox, "status")[1], front_page(sandbox)):
        assert "$0.19 (leaving out 1 with no bid)" in shown


def test_status_shows_one_portfolio_in_full_and_refuses_an_unknown_one(sandbox):
    strict, loose = sandbox.game(0.57), sandbox.game(0.55)
    sandbox.tick()
    said = operator(sandbox, "status")[1]
    assert (said.count(strict.home), said.count(loose.home), "shadow" in said) == (1, 0, True)
    assert loose.home in operator(sandbox, "status", "--portfolio", "loose")[1]
    chosen = json.loads(operator(sandbox, "status", "--json", "--portfolio", "paper/strict")[1])
    assert [(each["name"], each["mode"]) for each in chosen["portfolios"]] == [("strict", "paper")]
    status, said = operator(sandbox, "status", "--portfolio", "lose")
    assert (status, "paper/loose" in said) == (2, True)
