"""Faults in books, schedules and the services behind them, each through the tick."""

from contextlib import closing
from datetime import timedelta
from decimal import Decimal as D

import pytest

from db.database import Database
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.sandbox import CREATE
from tests.trader.simulator import faults
from wire.clock import ManualClock

BOOKS = ("GET", "/orderbooks")


def resting(sandbox):
    return [order for order in sandbox.exchange.orders if order.state is OrderState.RESTING]


def cancelled_for(sandbox):
    return [entry.reason for entry in sandbox.entries(entries.Cancellation, mode="live")]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda book: book.update(orderbook=book.pop("orderbook_fp")),
        lambda book: book["orderbook_fp"].pop("no_dollars"),
        lambda book: book["orderbook_fp"].update(no_dollars=[[50, 1000]]),
        lambda book: book["orderbook_fp"].update(no_dollars=[["NaN", "10.00"]]),
    ],
)
def test_unreadable_book_is_an_error_for_that_market_alone(sandbox, spoil):
    bad, good = sandbox.game(), sandbox.game()

    def edit(reply):
        for book in reply["orderbooks"]:
            if book["ticker"] in (bad.home, bad.away):
                spoil(book)

    sandbox.kalshi.inject(faults.rewrite(edit), *BOOKS)
    assert sandbox.tick().skips == {Reason.UNREADABLE_BOOK: 1}
    assert sandbox.held() == {good.home: 5}


@pytest.mark.parametrize(
    ("p", "bid", "ask", "size", "reason"),
    [
        (0.57, "0.48", None, 1000, Reason.NO_ASK),
        (0.57, None, "0.50", 1000, Reason.NO_BID),
        (0.57, "0.52", "0.50", 1000, Reason.CROSSED),
        (0.57, "0.43", "0.50", 1000, Reason.WIDE),
        (0.57, "0.48", "0.50", "0.75", Reason.THIN),
        (0.12, "0.03", "0.04", 1000, Reason.EXTREME_PRICE),
    ],
)
def test_unsound_book_is_skipped_with_its_own_reason(sandbox, p, bid, ask, size, reason):
    sandbox.game(p, bid, ask, size)
    assert sandbox.tick().skips == {reason: 1}
    assert sandbox.entries(entries.Intent) == []


def test_our_own_bid_does_not_make_a_book_sound(sandbox):
    game = sandbox.game(size=1)
    sandbox.tick()
    sandbox.quote(game.home, "0.30", "0.51")
    sandbox.believe(game, 0.64)
    assert sandbox.tick().skips == {Reason.WIDE: 1}
    assert len(sandbox.exchange.orders) == 1


@pytest.mark.parametrize("league_knows", [True, False])
def test_game_in_play_is_not_traded_though_its_market_is_active(sandbox, league_knows):
    game = sandbox.game(0.35, "0.24", "0.25", hours=-40 / 60)
    if league_knows:
        game.game.begin()
    assert sandbox.tick().skips == {Reason.STARTED if league_knows else Reason.TOO_LATE: 1}
    assert sandbox.entries(entries.Intent) == []


def test_game_seen_under_way_is_not_traded_when_a_stale_reply_lists_it_as_to_come(sandbox):
    listed = sandbox.game()
    listed.game.begin()
    sandbox.tick()
    sandbox.restart()
    listed.game.code = "S"
    sandbox.tick()
    assert sandbox.entries(entries.Intent) == []


def test_game_that_began_and_is_listed_for_a_later_date_is_to_come_again_only_after_two_days(sandbox):
    game = sandbox.game().game
    game.begin()
    sandbox.tick()
    game.postpone(game.start + timedelta(days=3))
    assert [sandbox.tick(days=days).games for days in (0, 1, 1, 0)] == [0, 0, 0, 1]


def test_slate_writes_nothing_when_a_game_has_newly_begun(sandbox):
    listed = sandbox.game()
    sandbox.tick()
    listed.game.begin()
    with closing(Database(sandbox.settings["database_url"])) as other, other.lock(), other.writing():
        assert sandbox.daemon.slate()[1] == []


def test_doubleheader_is_two_games_each_with_its_own_market(sandbox):
    first = sandbox.game(0.57, hours=1.1, clubs=("MIL", "STL"), number=1)
    second = sandbox.game(0.41, hours=7.1, clubs=("MIL", "STL"), number=2)
    sandbox.tick()
    assert sandbox.held() == {first.home: 5, second.home: -5}


def test_suspended_game_is_never_priced_as_a_new_one(sandbox):
    game = sandbox.game(0.5)
    sandbox.tick()
    game.game.begin()
    game.game.suspend(until=game.game.start + timedelta(days=1))
    sandbox.believe(game, 0.57)
    sandbox.tick(hours=20)
    assert sandbox.entries(entries.Intent) == []


def test_postponed_games_orders_are_cancelled_and_its_ticker_is_not_linked_to_tomorrows_game(sandbox):
    today = sandbox.game(size=1, clubs=("MIL", "PIT"))
    tomorrow = sandbox.game(0.5, hours=28, clubs=("MIL", "PIT"))
    sandbox.tick()
    today.game.postpone(to=today.game.start + timedelta(hours=24), number=2)
    sandbox.believe(tomorrow, 0.57)
    sandbox.tick()
    sandbox.quote(today.home, "0.48", "0.50", 2000)
    sandbox.tick(hours=20)
    assert (resting(sandbox), sandbox.held()) == ([], {today.home: 1, tomorrow.home: 5})


def test_one_game_with_no_pitcher_and_one_malformed_leave_the_other_thirteen(sandbox):
    sandbox.restart(trader_protocol="day_cap = 1\ndate_cap = 1")
    games = [sandbox.game() for _ in range(15)]
    games[3].game.name_starter(games[3].clubs[0], None)
    games[9].game.malformed = True
    report = sandbox.tick()
    assert len(sandbox.held()) == 13
    assert report.skips[Reason.NO_STARTER] == 1 and Reason.UNREADABLE_GAME in report.skips


def test_model_that_raises_on_one_game_leaves_the_others(sandbox):
    sandbox.game("not a number")
    good = sandbox.game()
    assert [failure.step for failure in sandbox.tick().failures] == ["winner forecast"]
    assert sandbox.held() == {good.home: 5}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda sandbox, game: sandbox.believe(game, 0.56), "no_edge"),
        (lambda sandbox, game: sandbox.believe(game, 0.90), "implausible_edge"),
        (lambda sandbox, game: game.game.name_starter(game.clubs[1], None), "no_starter"),
        (lambda sandbox, game: game.game.begin(), "started"),
        (lambda sandbox, game: game.game.postpone(), "called_off"),
        (lambda sandbox, game: game.game.move(game.game.start - timedelta(hours=6, minutes=55)), "moved"),
        (lambda sandbox, game: sandbox.mlb.inject(faults.status(500), times=None), "no_schedule"),
        (lambda sandbox, game: sandbox.mlb.inject(faults.status(200, b"{"), times=None), "no_schedule"),
        (lambda sandbox, game: sandbox.kalshi.inject(faults.status(500), *BOOKS, times=None), "no_book"),
        (
            lambda sandbox, game: sandbox.kalshi.inject(faults.lost_request, "GET", "/events", times=None),
            "no_contract",
        ),
        (
            lambda sandbox, game: sandbox.kalshi.inject(faults.status(500), "GET", "/fills", times=None),
            "unreconciled",
        ),
        (lambda sandbox, game: sandbox.restart(trader_halt=True), "halted"),
        (lambda sandbox, game: sandbox.restart(trader_live=False), "live_off"),
    ],
)
def test_resting_order_is_cancelled_when_it_no_longer_qualifies(sandbox, change, reason):
    game = sandbox.game(size=1)
    sandbox.tick()
    change(sandbox, game)
    sandbox.tick()
    assert (resting(sandbox), cancelled_for(sandbox), len(sandbox.exchange.orders)) == ([], [reason], 1)


def test_resting_order_that_still_qualifies_keeps_its_place_when_the_starter_changes(sandbox):
    game = sandbox.game(size=1)
    sandbox.tick()
    game.game.name_starter(game.clubs[1], 123456)
    sandbox.believe(game, 0.568)
    sandbox.tick()
    assert (len(resting(sandbox)), sandbox.exchange.methods["DELETE"]) == (1, 0)


@pytest.mark.parametrize(
    ("market", "quote", "reason"),
    [("away", ("0.70", "0.72"), "implausible_edge"), ("home", ("0.40", "0.60"), "wide")],
)
def test_resting_order_is_cancelled_when_the_market_falls_away_from_it(sandbox, market, quote, reason):
    game = sandbox.game(size=1)
    sandbox.tick()
    sandbox.quote(getattr(game, market), *quote)
    sandbox.tick()
    assert (resting(sandbox), sandbox.entries(entries.Cancellation, mode="live")[0].reason) == ([], reason)


def dawdle(sandbox):
    """A fault that hangs for as long as the client will wait."""

    def fault(app, request):
        sandbox.clock.sleep(request.extensions["timeout"]["read"])
        return faults.hang()(app, request)

    return fault


def test_feed_that_eats_the_ticks_time_still_leaves_time_to_cancel(direct_sandbox):
    sandbox = direct_sandbox
    sandbox.game(size=1)
    sandbox.tick()

    sandbox.restart(trader_deadline=20)
    sandbox.mlb.inject(dawdle(sandbox), times=None)
    assert sandbox.tick().seconds < 20
    assert resting(sandbox) == []


def test_finished_game_whose_feed_hangs_does_not_stop_the_others_being_priced(direct_sandbox):
    sandbox = direct_sandbox
    played, _ = sandbox.game(0.5, hours=1), sandbox.game(size=1)
    sandbox.tick()
    sandbox.finish(played)
    sandbox.restart(trader_deadline=10)
    sandbox.mlb.inject(dawdle(sandbox), "GET", "/feed/live", times=None)
    assert (sandbox.tick(hours=4).failures, len(resting(sandbox))) == ([], 1)


def test_rate_limit_on_reads_is_waited_out(sandbox):
    game = sandbox.game()
    sandbox.kalshi.inject(faults.status(429, {"error": {"code": "too_many_requests"}}), *BOOKS, times=2)
    report = sandbox.tick()
    assert (report.failures, sandbox.held()) == ([], {game.home: 5})
    assert report.seconds >= 1.5


def test_maintenance_window_places_nothing_and_says_so(sandbox):
    sandbox.game()
    sandbox.exchange.pause(3)
    report = sandbox.tick()
    assert (report.why, sandbox.exchange.methods["POST"]) == ("Blocked: the exchange has paused trading.", 0)


@pytest.mark.parametrize(
    ("code", "body", "words"),
    [
        (403, {"error": {"code": "Trading is not available in your region"}}, "region"),
        (429, {"error": "too many requests"}, "rate"),
    ],
)
def test_refusal_that_would_meet_every_order_stops_them_and_is_named(sandbox, code, body, words):
    sandbox.game()
    sandbox.game()
    rule = sandbox.kalshi.inject(faults.status(code, body), *CREATE, times=None)
    assert words in sandbox.tick().failures[0].message.lower()
    assert (rule.hits, [order.state for order in sandbox.orders()]) == (1, [OrderState.REJECTED])


def test_clock_twelve_minutes_off_is_named(sandbox):
    sandbox.game()
    sandbox.clock = ManualClock(sandbox.clock.now() - timedelta(minutes=12))
    assert "clock" in sandbox.tick().failures[0].message
    assert sandbox.exchange.orders == []


def test_406_from_mlb_is_named_and_not_hammered(sandbox):
    sandbox.game()
    rule = sandbox.mlb.inject(faults.status(406), times=None)
    assert "406" in sandbox.tick().failures[0].message
    assert (rule.hits, sandbox.entries(entries.Intent)) == (1, [])


def test_failure_is_entered_once_as_a_code(sandbox):
    sandbox.mlb.inject(faults.lost_request, times=None)
    reports = [sandbox.tick() for _ in range(3)]
    assert [report.failed_in_a_row for report in reports] == [1, 2, 3]
    assert [(entry.step, entry.code) for entry in sandbox.entries(entries.Error)] == [
        ("baseball schedule", "unreachable")
    ]


def test_nothing_after_a_games_start_moves_its_recorded_forecast_or_grade(sandbox):
    game = sandbox.game(None, "0.50", "0.52", hours=0.3)
    sandbox.tick()
    (forecast,) = sandbox.entries(entries.ForecastEntry)
    sandbox.believe(game, 0.99)
    sandbox.quote(game.home, "0.90", "0.91")
    sandbox.tick(hours=1)
    sandbox.finish(game)
    sandbox.tick(hours=3)
    (grade,) = sandbox.entries(entries.Grade)
    assert sandbox.entries(entries.ForecastEntry) == [forecast]
    assert {mark.outcome: mark.chance for mark in grade.marks} == forecast.chances
    assert {mark.close for mark in grade.marks} == {D("0.51"), None}
