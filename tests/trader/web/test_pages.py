import json
from datetime import timedelta
from decimal import Decimal as D
from itertools import permutations

import msgspec
import pytest
from msgspec.structs import replace

from benchmarks.million import generate
from sports.baseball.clubs import CLUBS
from strategy.accounting import entries
from strategy.baseball.season.simulation import NAMES
from strategy.baseball.winner import WinnerModel
from strategy.modelfile import thaw
from tests.sandbox import NOON, Sandbox
from tests.trader.web.visitor import TABS, Visitor, addresses, trade_a_little
from trader.engine.other_prices import POLYMARKET, OtherPrices
from trader.engine.slate import SLATE
from trader.engine.wallet import WALLET, Wallet
from trader.reporting.status import read_status


def test_empty_ledger_has_every_page_and_claims_no_money(site):
    assert all(
        site.read(path) and site.json(f"/api{path.rstrip('/') or '/stake'}") is not None for path in TABS
    )
    assert "The ledger is empty: no money, real or paper" in site.read("/")
    assert site.get("/ledger.jsonl").content == b""
    assert "No game is scheduled" not in site.read("/slate")
    assert "0:0000" not in site.read("/ledger")


def test_off_season_says_so_with_no_evidence_claimed(site, direct_sandbox):
    direct_sandbox.tick()
    assert all(phrase in site.read("/") for phrase in ("Off-season", "Level", "No evidence yet"))
    assert "No game is scheduled" in site.read("/slate")
    assert "No forecast of this family has been scored" in site.read("/model")
    assert thaw("winner", WinnerModel).checksum in site.read("/model")


def test_stake_answers_the_three_questions_from_the_live_record(database_url):
    with Sandbox(database_url, over_http=False) as sandbox, Visitor(sandbox) as site:
        trade_a_little(sandbox)
        page, live = site.read("/"), sandbox.portfolio()
        assert "Is this real money? Yes" in page
        assert (
            f"Down ${-live.profit:.2f} Lifetime profit, after fees, on 2 settled bets, of which 1 won" in page
        )
        assert "Too early to say" in page
        assert "Resting orders Game Backing Unfilled Limit BAL at CLE" in page
        assert site.json("/api/status") == json.loads(
            msgspec.json.encode(read_status(sandbox.daemon.database))
        )
        assert all(site.read(path) for path in TABS)


def test_paper_pages_of_a_live_ledger_never_say_real_money(site, traded):
    paper = traded.entries(entries.Intent, mode="paper")[0].position
    for path in ("/?portfolio=paper/strict", "/bets?portfolio=paper/strict", f"/bets/{paper}"):
        page = site.read(path)
        assert "No money is at stake" in page
        assert "with real money" not in page
        assert "public trades" not in page


@pytest.mark.parametrize(
    ("settings", "answer"),
    [({"trader_live": False}, "No. Paper"), ({"kalshi_env": "demo"}, "No. Demo exchange")],
)
def test_ledger_with_no_live_record_answers_no(direct_sandbox, settings, answer):
    direct_sandbox.restart(**settings)
    direct_sandbox.game()
    direct_sandbox.tick()
    with Visitor(direct_sandbox) as site:
        assert f"Is this real money? {answer}" in site.read("/")
        assert not any("with real money." in site.read(path) for path in TABS)


def test_live_record_stays_the_headline_after_live_trading_is_turned_off(traded):
    traded.restart(trader_live=False)
    traded.tick()
    with Visitor(traded) as site:
        assert "Live trading is now turned off" in site.read("/")
        assert site.json("/api/stake")["shown"] == "live"


def test_live_bet_tells_its_story_with_what_finds_the_fill_in_public_trades(site, traded):
    fill = traded.entries(entries.Fill, mode="live")[0]
    page = site.read(f"/bets/{fill.position}")
    steps = (
        "Forecast, before",
        "buy 7 at up to 50¢",
        "Bid 48¢",
        "Filled 7 at 50¢",
        "closed at 55¢",
        "Settled: +$3.38",
    )
    places = [page.index(step) for step in steps]
    assert places == sorted(places)
    assert f"2026-04-14 16:01:00 UTC, {fill.ticker}, 7 at a YES price of $0.5000" in page
    assert "+5.0¢ of value, +3.2¢ after fees" in page
    html = site.get(f"/bets/{fill.position}").text
    address = next(link for link in html.split('"') if link.endswith(f"#entry-{fill.seq}"))
    assert f'id="entry-{fill.seq}"' in site.get(address).text


def test_stake_says_what_each_portfolio_buys_from_the_ledgers_own_protocol(site, traded):
    page = site.read("/")
    assert "strict buys net edges of 5 points or more, at 0.25 of the Kelly stake." in page
    assert "shadow buys any net edge, at a flat $10.00 with no caps." in page
    assert "early buys net edges of 1 point or more on the market's price moved toward the model's" in page


def test_flat_stake_is_not_told_as_a_share_of_a_bankroll(site, traded):
    bets = {intent.portfolio: intent.position for intent in reversed(traded.entries(entries.Intent))}
    flat, sized = bets["shadow"], bets["loose"]
    assert "For a flat stake of $10.00, the target was" in site.read(f"/bets/{flat}")
    assert "On a bankroll of $100.00, the target was" in site.read(f"/bets/{sized}")


def test_no_progress_toward_a_gate_is_shown_for_a_family_that_has_none(site, traded):
    gates = {gate["family"]: gate for gate in site.json("/api/model")["gates"]}
    assert [gates[family]["next_look"] for family in ("winner", "futures", "total")] == [None, None, 200]
    assert gates["futures"]["standing"] == "Always on paper"


def test_slate_gives_each_games_prices_and_its_order_or_reason(site, direct_sandbox):
    backed, _ = direct_sandbox.game(p=0.59), direct_sandbox.game(p=0.51)
    direct_sandbox.tick()
    mids = {str(backed.game.id): {"NYY": D("0.515"), "BOS": D("0.485")}}
    POLYMARKET.put(direct_sandbox.daemon.database, OtherPrices(NOON, mids))
    page = site.read("/slate")
    assert "19:00 EDT" in page
    assert "Home starter:" in page
    assert "NYY 59.0% 49.0% 51.5%" in page
    assert "Holds 7 on NYY at 50¢" in page
    assert "No order: the edge is too small" in page
    assert "NYY 59.0% 48¢ 50¢ 51.5%" in site.read(f"/slate/{backed.game.id}")

    POLYMARKET.put(direct_sandbox.daemon.database, OtherPrices(NOON - timedelta(hours=2), mids))
    assert "Polymarket" not in site.read("/slate")


@pytest.mark.slow
def test_season_odds_have_a_table_for_each_division(site, direct_sandbox):
    for index, (away, home) in enumerate(permutations(NAMES, 2)):
        direct_sandbox.league.add(away, home, NOON + timedelta(days=20, hours=3 * index))
    direct_sandbox.tick()
    direct_sandbox.tick()
    assert "/slate/mlb-2026" in addresses(site.get("/slate").text)
    page = site.read("/slate/mlb-2026")
    assert page.count("Club Mean wins Playoffs") == 6
    assert "Playoffs AL East AL pennant World Series" in page
    assert all(club.name in page for club in CLUBS)


@pytest.mark.slow
def test_filters_and_pages_reach_every_bet_and_pick_once(site, direct_sandbox):
    database = direct_sandbox.daemon.database
    direct_sandbox.clock.time = generate(database, 3200)

    def walk(path, key):
        found, before = [], ""
        while before is not None:
            page = site.json(f"{path}&before={before}")
            found, before = found + page[key], page["older"]
        return found

    intents = [entry for entry in direct_sandbox.entries(entries.Intent) if entry.portfolio == "shadow"]
    assert [bet["id"] for bet in walk("/api/bets?portfolio=paper/shadow", "bets")] == [
        e.seq for e in intents[::-1]
    ]
    chosen = walk("/api/bets?family=total&status=settled", "bets")
    assert {(bet["family"], bet["status"]) for bet in chosen} == {("total", "settled")}
    grades = [entry.seq for entry in direct_sandbox.entries(entries.Grade) if entry.family == "total"]
    assert [grade["seq"] for grade in walk("/api/picks?family=total", "grades")] == grades[::-1]
    assert min(len(intents), len(grades)) > 50

    game = site.get(f"/slate/{site.json('/api/slate')['games'][0]['id']}").text
    assert game.index("over 6.5") < game.index("over 8.5") < game.index("over 10.5")
    assert len([link for link in addresses(game) if link.startswith("/charts/")]) == 3


def test_wallet_is_shown_only_if_the_sites_own_settings_opt_in(site, traded):
    WALLET.put(traded.daemon.database, Wallet(NOON, D("4321.09")))
    assert "4,321.09" not in site.read("/")
    assert site.json("/api/stake")["wallet"] is None
    with Visitor(traded, trader_show_balance=True, trader_witness_url="https://example.org/heads") as opted:
        assert "The whole account held $4,321.09" in opted.read("/")
        assert "https://example.org/heads" in addresses(opted.get("/ledger").text)


def test_names_from_feeds_stay_text(site, traded):
    name, database = '<script>alert("x")</script>', traded.daemon.database
    slate = SLATE.get(database)
    game = replace(slate.games[0], id="a/<b>?", title=name, notes={"home starter": name})
    SLATE.put(database, replace(slate, games=[game]))
    (own,) = [link for link in addresses(site.get("/slate").text) if link.startswith("/slate/")]
    for path in ("/slate", own):
        assert "<script" not in site.get(path).text
        assert name in site.read(path)
