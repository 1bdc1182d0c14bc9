import json
from datetime import timedelta
from decimal import Decimal

import pytest
from msgspec.structs import replace

from markets.broker import Rejected
from markets.contract import Side
from markets.orders import OrderState
from tests.markets.kalshi.sandbox import AWAY, HOME, START, contract, order
from tests.trader.simulator.faults import hang, lost_reply, rewrite, status
from wire.errors import FeedError, Malformed


def error(code):
    return {"error": {"code": code, "message": code.replace("_", " ")}}


def test_no_at_forty_goes_out_as_an_ask_at_sixty_and_comes_back_as_no_at_forty(kalshi):
    report = kalshi.broker.place(order("0.40", side=Side.NO))
    sent = json.loads(kalshi.exchange.requests[-1].content)
    assert (sent["side"], sent["price"], sent["count"]) == ("ask", "0.6000", "10.00")
    assert sent["cancel_order_on_pause"]
    assert sent["expiration_time"] == order().expires.timestamp()
    (listed,) = kalshi.broker.statement(START).orders
    assert (listed.id, listed.side, listed.price) == (report.id, Side.NO, Decimal("0.40"))


@pytest.mark.parametrize(
    ("count", "state", "filled", "remaining"),
    [("10", OrderState.FILLED, 10, 0), ("130", OrderState.RESTING, 100, 30)],
)
def test_reply_reports_what_filled_at_once(kalshi, count, state, filled, remaining):
    report = kalshi.broker.place(order("0.50", count))
    assert (report.state, report.filled, report.remaining) == (state, filled, remaining)


def test_order_stopped_by_the_operators_own_is_dead_on_arrival_and_theirs_stands(kalshi):
    theirs = kalshi.exchange.place(HOME, Side.NO, Decimal("0.51"), 5)
    report = kalshi.broker.place(order("0.50"))
    assert (report.state, report.filled) == (OrderState.CANCELLED, 0)
    assert kalshi.exchange.orders[0] == theirs


@pytest.mark.parametrize(
    ("code", "body", "cause", "general"),
    [
        (400, error("invalid_price"), "refused", False),
        (400, error("insufficient_balance"), "no_cash", False),
        (401, error("header_timestamp_expired"), "clock_skew", True),
        (403, error("Not available where you are"), "region_block", True),
        (409, error("market_inactive"), "market_inactive", False),
        (409, error("exchange_is_paused"), "maintenance", True),
        (409, error("TRADING_BLOCKED"), "account_blocked", True),
        (429, b"", "rate_limited", True),
    ],
)
def test_definite_refusal_is_a_rejection_with_a_code_of_ours(kalshi, code, body, cause, general):
    rule = kalshi.faults.inject(status(code, body), "POST", times=None)
    with pytest.raises(Rejected) as caught:
        kalshi.broker.place(order())
    assert (caught.value.code, caught.value.general, rule.hits) == (cause, general, 1)


@pytest.mark.parametrize(
    "fault",
    [
        lost_reply,
        hang(after_work=True),
        *(status(code, after_work=True) for code in (201, 302, 408, 409, 500, 502, 503, 504)),
        status(500, error("insufficient_balance"), after_work=True),
        status(409, error("order_already_exists"), after_work=True),
        status(409, {"msg": "duplicate"}, after_work=True),
        status(200, error("invalid_order"), after_work=True),
        rewrite(lambda body: body.pop("fill_count")),
        rewrite(lambda body: body.update(order_id="")),
        rewrite(lambda body: body.update(fill_count="11.00")),
        rewrite(lambda body: body.update(client_order_id="another")),
    ],
)
def test_any_other_failure_is_unknown_and_the_order_is_not_sent_again(kalshi, fault):
    kalshi.faults.inject(fault)
    with pytest.raises(FeedError):
        kalshi.broker.place(order())
    assert len(kalshi.exchange.requests) == 1


def test_order_after_the_deadline_is_rejected_unsent(kalshi):
    kalshi.network.deadline = START
    with pytest.raises(Rejected) as caught:
        kalshi.broker.place(order())
    assert caught.value.general
    assert not kalshi.exchange.requests


def test_unfunded_shard_says_how_to_fund_it(kalshi):
    kalshi.exchange.list_contract(contract("KXMLBGAME-OLD-SD", shard=0))
    with pytest.raises(Rejected, match="account/exchange-indexes") as caught:
        kalshi.broker.place(order(ticker="KXMLBGAME-OLD-SD"))
    assert caught.value.code == "shard_unfunded"


def test_cancel_reaches_shard_three_and_gives_what_was_left(kalshi):
    report = kalshi.broker.place(order(count="100"))
    kalshi.exchange.fill(report.id, Decimal("37.25"))
    assert kalshi.broker.cancel(report.id, HOME) == Decimal("62.75")
    assert kalshi.broker.cancel(report.id, HOME) is None


def test_cancel_that_fails_or_has_no_id_confirms_nothing(kalshi):
    report = kalshi.broker.place(order())
    kalshi.faults.inject(status(500))
    with pytest.raises(FeedError):
        kalshi.broker.cancel(report.id, HOME)
    with pytest.raises(ValueError, match="every order"):
        kalshi.broker.cancel("", HOME)


def test_statement_is_dated_first_and_reads_fills_last(kalshi):
    kalshi.exchange.read_lag = timedelta(seconds=30)
    assert kalshi.broker.statement(START - timedelta(days=4)).as_of == START - timedelta(seconds=30)
    read = [path.rsplit("/", 1)[1] for path in kalshi.paths]
    assert read == ["user_data_timestamp", "positions", "orders", "orders", "fills", "cutoff"]


def test_250_resting_orders_are_all_seen_however_old_and_a_failed_page_is_an_error(kalshi):
    for _ in range(250):
        kalshi.exchange.place(HOME, Side.YES, Decimal("0.10"), 1)
    kalshi.exchange.page_size = 100
    kalshi.clock.time += timedelta(days=30)
    assert kalshi.broker.statement(kalshi.clock.now()).orders == kalshi.exchange.orders
    kalshi.faults.inject(status(500), path="/orders", skip=2, times=None)
    with pytest.raises(FeedError):
        kalshi.broker.statement(kalshi.clock.now())


def orders_and_fills(exchange):
    orders = [
        replace(each, fees=sum(fill.fee for fill in exchange.fills if fill.order_id == each.id))
        for each in exchange.orders
    ]
    return orders, exchange.fills


@pytest.mark.parametrize(("days", "archives"), [(3, 0), (10, 0), (20, 1), (90, 2)])
def test_statement_is_whole_after_any_time_off(kalshi, days, archives):
    kalshi.broker.place(order("0.52", side=Side.NO))
    kalshi.clock.time += timedelta(days=days)
    statement = kalshi.broker.statement(START)
    assert (statement.orders, statement.fills) == orders_and_fills(kalshi.exchange)
    assert statement.holdings[HOME].count == -10
    assert sum(path in ("/historical/orders", "/historical/fills") for path in kalshi.paths) == archives


def test_rows_read_twice_count_once_and_a_stale_read_does_not_win(kalshi):
    def stale_copy(body):
        body["orders"] += [row | {"status": "resting", "fill_count_fp": "0.00"} for row in body["orders"]]

    kalshi.broker.place(order("0.50"))
    kalshi.faults.inject(rewrite(stale_copy), path="/orders", times=None)
    kalshi.faults.inject(rewrite(lambda body: body["fills"].append(body["fills"][0])), path="/fills")
    statement = kalshi.broker.statement(START)
    assert (statement.orders, statement.fills) == orders_and_fills(kalshi.exchange)


def test_other_subaccounts_are_left_out(kalshi):
    kalshi.broker.place(order("0.50"))
    kalshi.faults.inject(rewrite(lambda body: body["fills"][0].update(subaccount_number=2)), path="/fills")
    assert not kalshi.broker.statement(START).fills


@pytest.mark.parametrize(
    ("path", "key", "fields"),
    [
        ("/orders", "orders", {"status": "pending"}),
        ("/orders", "orders", {"book_side": "ask"}),
        ("/fills", "fills", {"fee_cost": None}),
        ("/fills", "fills", {"yes_price_dollars": "50"}),
        ("/fills", "fills", {"is_taker": "perhaps"}),
        ("/positions", "market_positions", {"position_fp": "NaN"}),
    ],
)
def test_unreadable_row_is_named_by_its_market_and_without_one_means_no_statement(kalshi, path, key, fields):
    placed = kalshi.broker.place(order("0.50", "130"))
    kalshi.faults.inject(rewrite(lambda body: body[key][0].update(fields)), path=path)
    assert list(kalshi.broker.statement(START).unreadable) == [placed.ticker]
    kalshi.faults.inject(rewrite(lambda body: body[key][0].pop("ticker")), path=path)
    with pytest.raises(Malformed):
        kalshi.broker.statement(START)


def test_without_a_breakdown_each_shard_is_asked_for_its_balance(kalshi):
    kalshi.exchange.fund(0, Decimal("0.0042"))
    kalshi.faults.inject(rewrite(lambda body: body.pop("balance_breakdown")), times=None)
    assert kalshi.broker.balances() == {0: Decimal("0.0042"), 1: 0, 2: 0, 3: 1000}


def test_settlements_list_what_the_account_was_paid(kalshi):
    kalshi.broker.place(order("0.50"))
    kalshi.exchange.settle(HOME, Decimal("0.47"))
    kalshi.exchange.settle(AWAY, Decimal("0.53"))
    assert {t: p.revenue for t, p in kalshi.broker.settlements(START).items()} == {HOME: Decimal("4.70")}
