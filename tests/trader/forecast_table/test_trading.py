"""A table's forecasts through the whole tick."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from markets.skips import Reason
from strategy.accounting import entries
from tests.other_sports import START, list_event
from tests.trader.web.visitor import Visitor
from trader.engine.daemon import Daemon
from trader.ops.doctor.own_models import own_models
from trader.reporting.slate_rows import slate_rows

LIVE = 'live_families = ["mine"]'
BOTH_LIVE = 'live_families = ["mine", "other"]'
STARTS = datetime(2026, 4, 16, tzinfo=UTC)


def skips(sandbox):
    return {(skip.bet, skip.reason) for skip in sandbox.entries(entries.SkipEntry)}


def rest_an_order(sandbox, table, valid_until=""):
    sandbox.restart(trader_protocol=LIVE)
    home, _ = list_event(sandbox, size=2)
    table(f"{home},0.60,{START},,{valid_until}")
    sandbox.tick()
    sandbox.quote(home, "0.48", "0.52")
    assert not sandbox.tick().failures and sandbox.exchange.orders[0].remaining
    return home


def cancellations(sandbox):
    return {(each.portfolio, each.mode, each.reason) for each in sandbox.entries(entries.Cancellation)}


def test_table_trades_on_its_own_paper_portfolio_alone_even_with_live_trading_on(direct_sandbox, table):
    home, _ = list_event(direct_sandbox)
    table(f"{home},0.60,{START}")
    assert not direct_sandbox.tick().failures
    [intent] = direct_sandbox.entries(entries.Intent)
    assert (intent.mode, intent.portfolio, intent.family, intent.ticker) == ("paper", "mine", "mine", home)
    assert (intent.probability, intent.expires) == (Decimal("0.6"), STARTS - timedelta(minutes=10))
    assert not direct_sandbox.exchange.orders


def test_bet_is_closed_settled_graded_and_shown_like_any_other(direct_sandbox, table):
    home, _ = list_event(direct_sandbox)
    table(f"{home},0.60,{START}")
    direct_sandbox.restart(trader_protocol=LIVE)
    direct_sandbox.tick()
    with Visitor(direct_sandbox) as visitor:
        assert "60.0%" in visitor.read("/slate/kalshi-26APR15DENBOS")
    direct_sandbox.quote(home, "0.54", "0.56")
    direct_sandbox.tick(hours=31, minutes=45)
    direct_sandbox.tick(minutes=30)
    direct_sandbox.exchange.settle(home, Decimal(1))
    table()
    assert not direct_sandbox.tick(hours=3).failures

    [grade] = direct_sandbox.entries(entries.Grade)
    assert grade.marks == (entries.Mark("BOS", {"early": Decimal("0.6")}, Decimal("0.55"), Decimal(1)),)
    assert direct_sandbox.portfolio().equity == direct_sandbox.portfolio("paper/mine").equity > 1000
    assert [intent.unproven for intent in direct_sandbox.entries(entries.Intent, mode="live")] == [True]
    direct_sandbox.assert_agrees_with_exchange()
    with Visitor(direct_sandbox) as visitor:
        page = visitor.read("/model?family=mine")
        assert "Unproven, but named for real money" in page and "cannot cover what made" in page
        assert "BOS" in visitor.read("/picks?family=mine")


def test_slate_gives_the_verdict_of_the_models_own_portfolio_and_enters_nothing(direct_sandbox, table):
    home, _ = list_event(direct_sandbox)
    table(f"{home},0.60,{START}")
    slate, failures = direct_sandbox.daemon.slate()
    assert [row.verdict for row in slate_rows(slate, "paper/strict")] == ["back BOS in mine"]
    assert not failures and not direct_sandbox.entries(entries.Intent)


def test_new_model_changes_no_other_familys_protocol(direct_sandbox, table):
    home, _ = list_event(direct_sandbox)
    table(f"{home},0.60,{START}")
    direct_sandbox.tick()
    before = len(direct_sandbox.entries(entries.Adoption))
    table(f"{home},0.60,{START}", f"{home},0.59,{START},Elo v2")
    direct_sandbox.tick()
    direct_sandbox.restart()
    direct_sandbox.tick()
    assert [each.family for each in direct_sandbox.entries(entries.Adoption)[before:]] == ["elo-v2"]
    assert direct_sandbox.held("paper/elo-v2")


def test_operator_sets_the_limits_of_a_models_own_portfolio(direct_sandbox, table):
    home, _ = list_event(direct_sandbox)
    direct_sandbox.game(0.60)
    table(f"{home},0.60,{START}")
    direct_sandbox.restart(trader_protocol="portfolios.mine.game_cap = 0.01")
    direct_sandbox.tick()
    assert direct_sandbox.held("paper/mine") == {home: 19}


@pytest.mark.parametrize("event", ["KXNBAGAME-26APR15DENBOS", "KXAWARD-27"])
@pytest.mark.parametrize(("market", "chance"), [(0, "0.38"), (1, "0.60")])
@pytest.mark.parametrize("model", ["mine", "other"])
def test_portfolio_never_takes_the_other_side_in_any_market_or_model(
    direct_sandbox, table, event, market, chance, model
):
    tickers = list_event(direct_sandbox, event)
    direct_sandbox.restart(trader_protocol=BOTH_LIVE)
    table(f"{tickers[0]},0.60,{START}", f"{tickers[0]},0.49,{START},other")
    direct_sandbox.tick()
    held = direct_sandbox.held()
    table(f"{tickers[market]},{chance},{START},{model}")
    report = direct_sandbox.tick()
    assert direct_sandbox.exchange.positions == held != {}
    assert report.skips == {Reason.OTHER_SIDE: 1}


def test_last_check_refuses_the_events_other_market_if_the_ledgers_check_misses_it(
    direct_sandbox, table, monkeypatch
):
    home, away = list_event(direct_sandbox)
    direct_sandbox.restart(trader_protocol=BOTH_LIVE)
    table(f"{home},0.58,{START}", f"{away},0.49,{START},other")
    direct_sandbox.tick()
    monkeypatch.setattr("strategy.rule.limits.Exposure.on_bet", lambda self, opportunity: [])
    table(f"{away},0.58,{START},other")
    assert direct_sandbox.tick().skips == {Reason.OTHER_SIDE: 1}
    assert list(direct_sandbox.exchange.positions) == [home]


def test_table_does_not_take_the_other_side_of_the_shipped_models_bet(direct_sandbox, table):
    listed = direct_sandbox.game(0.60)
    direct_sandbox.quote(listed.away, "0.49", "0.51")
    direct_sandbox.restart(trader_protocol=LIVE)
    table(f"{listed.away},0.59")
    assert direct_sandbox.tick().skips[Reason.OTHER_SIDE] == 1
    assert list(direct_sandbox.exchange.positions) == [listed.home]
    assert direct_sandbox.held("paper/mine")[listed.away] > 0


def test_block_on_a_bet_holds_for_every_model(direct_sandbox, table):
    listed = direct_sandbox.game(0.50)
    table()
    direct_sandbox.restart(trader_block=listed.home)
    direct_sandbox.tick()
    direct_sandbox.restart(trader_protocol=LIVE)
    table(f"{listed.home},0.60")
    assert direct_sandbox.tick().skips[Reason.BLOCKED] == 1
    assert not direct_sandbox.exchange.orders


def test_two_models_that_agree_share_one_target_and_settle_apart(direct_sandbox, table):
    listed = direct_sandbox.game(0.58)
    direct_sandbox.restart(trader_protocol=LIVE)
    table(f"{listed.home},0.50")
    direct_sandbox.tick()
    table(f"{listed.home},0.60")
    direct_sandbox.tick()
    assert direct_sandbox.held("paper/mine") == direct_sandbox.exchange.positions
    direct_sandbox.finish(listed)
    assert not direct_sandbox.tick(hours=11).failures
    assert len(direct_sandbox.entries(entries.Settlement, mode="live")) == 2
    direct_sandbox.assert_agrees_with_exchange()


@pytest.mark.parametrize("is_shipped", [True, False])
def test_contracts_of_one_game_share_its_cap_across_series_and_models(direct_sandbox, table, is_shipped):
    league, code = "NBA", "26APR15DENBOS"
    if is_shipped:
        league, code = "MLB", direct_sandbox.game(0.64).game.kalshi_code
    tickers = [list_event(direct_sandbox, f"KX{league}{kind}-{code}")[0] for kind in ("A", "B", "C")]
    direct_sandbox.restart(trader_protocol=BOTH_LIVE)
    models = zip(tickers, ("mine", "other", "mine"), strict=True)
    table(*(f"{ticker},0.64,{START},{model}" for ticker, model in models))
    direct_sandbox.tick()
    assert 99 < 1000 - direct_sandbox.exchange.cash() <= 100
    assert len({intent.game for intent in direct_sandbox.entries(entries.Intent)}) == 1


def test_start_is_no_later_than_the_leagues_or_the_tickers(direct_sandbox, table):
    listed = direct_sandbox.game(0.50)
    listed.game.start -= timedelta(hours=1)
    timed, _ = list_event(direct_sandbox, "KXNHLGAME-26APR151900DENBOS")
    dated, _ = list_event(direct_sandbox, "KXNBAGAME-26APR14DENBOS")
    table(*(f"{ticker},0.60,{START}" for ticker in (listed.home, timed, dated)))
    direct_sandbox.tick()
    expiries = {i.ticker: i.expires for i in direct_sandbox.entries(entries.Intent) if i.family == "mine"}
    early = timedelta(minutes=10)
    assert expiries == {listed.home: listed.game.start - early, timed: STARTS - timedelta(hours=1) - early}
    assert (f"{dated}@mine", Reason.BAD_TIME) in skips(direct_sandbox)


def test_game_that_has_begun_is_not_reopened_by_a_later_start(direct_sandbox, table):
    home, _ = list_event(direct_sandbox)
    table(f"{home},0.50,2026-04-15 13:00 ET")
    direct_sandbox.tick()
    table(f"{home},0.60,{START}")
    assert direct_sandbox.tick(hours=26).skips == {Reason.STARTED: 1}
    assert not direct_sandbox.entries(entries.Intent)


@pytest.mark.parametrize("command", [Daemon.slate, own_models], ids=["slate", "doctor"])
@pytest.mark.parametrize("draft", ["2026-04-14 09:00 ET", "2026-04-14 13:00 ET"], ids=["past", "soon"])
def test_start_in_a_draft_that_no_tick_read_closes_no_game(direct_sandbox, table, command, draft):
    home, _ = list_event(direct_sandbox)
    table(f"{home},0.50,{START}")
    direct_sandbox.tick()
    table(f"{home},0.60,{draft}")
    list(command(direct_sandbox.daemon))
    table(f"{home},0.60,{START}")
    direct_sandbox.tick(hours=2)
    assert list(direct_sandbox.held("paper/mine")) == [home]


@pytest.mark.parametrize("trouble", ["begun", "no schedule", "not in the schedule"])
def test_mlb_contract_is_not_traded_on_the_tables_start_when_the_league_says_otherwise(
    direct_sandbox, table, trouble
):
    listed = direct_sandbox.game(0.50)
    direct_sandbox.game(0.50)
    prop, _ = list_event(direct_sandbox, f"KXMLBRFI-{listed.game.kalshi_code}")
    table(f"{listed.home},0.60,2026-04-14 23:00 ET", f"{prop},0.60,2026-04-14 23:00 ET")
    if trouble == "begun":
        listed.game.begin()
    elif trouble == "no schedule":
        direct_sandbox.restart(mlb_base_url="http://127.0.0.1:9/gone")
    else:
        del direct_sandbox.league.games[listed.game.pk]
    direct_sandbox.tick()
    assert not direct_sandbox.orders("paper/mine")


def test_order_ends_when_its_forecast_lapses_with_or_without_a_tick(direct_sandbox, table):
    home = rest_an_order(direct_sandbox, table, "2026-04-14T18:00:00Z")
    assert direct_sandbox.orders()[0].expires == datetime(2026, 4, 14, 18, tzinfo=UTC)
    direct_sandbox.clock.sleep(3 * 3600)
    direct_sandbox.quote(home, "0.46", "0.48")
    assert direct_sandbox.tick().skips == {Reason.LAPSED: 1}
    assert direct_sandbox.held() == direct_sandbox.held("paper/mine") == {home: 2}

    direct_sandbox.tick(hours=28, minutes=45)
    direct_sandbox.tick(minutes=30)
    assert {close.price for close in direct_sandbox.entries(entries.Close)} == {Decimal("0.47")}


def test_time_at_the_end_of_the_calendar_costs_only_its_row(direct_sandbox, table):
    home, away = list_event(direct_sandbox, "KXAWARD-27")
    direct_sandbox.game(0.60)
    table(f"{home},0.6,{START},,9999-12-31 23:59 ET", f"{away},0.6,9999-12-31T00:00:00Z")
    report = direct_sandbox.tick()
    assert (report.failures, report.skips, report.placed["live"]) == ([], {Reason.BAD_TIME: 2}, 1)


def test_lapsed_row_does_not_hold_up_a_fresh_one_on_the_same_game(direct_sandbox, table):
    home, away = list_event(direct_sandbox)
    table(f"{home},0.64,{START},,2026-04-14T15:00:00Z", f"{away},0.60,{START}")
    direct_sandbox.tick()
    assert list(direct_sandbox.held("paper/mine")) == [away]


@pytest.mark.parametrize(
    ("header", "rows", "reason"),
    [
        ("nothing,of,use", [], Reason.MODEL_FAILED),
        ("ticker,p_yes,start", [], Reason.NO_FORECAST),
        ("ticker,p_yes,start", [f"KXNBAGAME-26APR15DENBOS-BOS,60,{START}"], Reason.BAD_CHANCE),
    ],
)
def test_orders_are_cancelled_when_the_table_or_the_row_is_lost(direct_sandbox, table, header, rows, reason):
    rest_an_order(direct_sandbox, table)
    listed = direct_sandbox.game(0.60)
    table(*rows, header=header)
    direct_sandbox.restart()
    report = direct_sandbox.tick()
    assert [failure.step for failure in report.failures] == ["user table"] * (reason is Reason.MODEL_FAILED)
    assert not direct_sandbox.exchange.orders[0].remaining
    assert {("strict", "live", reason), ("mine", "paper", reason)} <= cancellations(direct_sandbox)
    assert direct_sandbox.held()[listed.home] > 0


def test_games_layout_prices_both_markets_and_needs_a_doubleheaders_number(direct_sandbox, table):
    single = direct_sandbox.game(0.50, bid="0.30", ask="0.70")
    direct_sandbox.quote(single.away, "0.48", "0.50")
    pair = [direct_sandbox.game(0.50, clubs=("TB", "TOR"), number=n, hours=3 * n) for n in (1, 2)]
    rows = ["2026-04-14,Boston Red Sox,nyy,40%,", "2026-04-14,TB,TOR,0.6,", "2026-04-14,TB,TOR,0.6,2"]
    table(*rows, header="Date,Away,Home,p_home,game_number")
    report = direct_sandbox.tick()
    assert direct_sandbox.held("paper/mine").keys() == {single.away, pair[1].home}
    assert "Give its game_number" in report.warnings[0]


def test_misspelt_live_family_fails_the_tick_and_trades_no_real_money(direct_sandbox, table):
    home, _ = list_event(direct_sandbox)
    table(f"{home},0.60,{START}")
    direct_sandbox.restart(trader_protocol='live_families = ["mien"]')
    [failure] = direct_sandbox.tick().failures
    assert "Did you mean mine?" in failure.message and not direct_sandbox.exchange.orders


def test_model_that_clears_promotion_stays_on_paper_until_it_is_named(direct_sandbox, table, monkeypatch):
    home, _ = list_event(direct_sandbox)
    monkeypatch.setattr(
        "trader.risk.promotion.graded_differences",
        lambda grades, models: {name: [-0.02, -0.01] * 1000 for name in models if name == "mine"},
    )
    table(f"{home},0.50,{START}")
    direct_sandbox.tick()
    assert [(each.family, each.cleared) for each in direct_sandbox.entries(entries.Verdict)] == [
        ("mine", True)
    ]
    table(f"{home},0.60,{START}")
    direct_sandbox.tick()
    assert direct_sandbox.held("paper/mine") and not direct_sandbox.exchange.orders
