"""Faults in books, schedules and the services behind them, each through the tick."""

from contextlib import closing
from datetime import timedelta
from decimal import Decimal as D

import pytest

from db.database import Database
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.rig import CREATE
from tests.trader.simulator import faults
from wire.clock import ManualClock

BOOKS = ("GET", "/orderbooks")


def resting(rig):
    return [order for order in rig.exchange.orders if order.state is OrderState.RESTING]


def cancelled_for(rig):
    return [entry.reason for entry in rig.entries(entries.Cancellation, mode="live")]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda book: book.update(orderbook=book.pop("orderbook_fp")),
        lambda book: book["orderbook_fp"].pop("no_dollars"),
        lambda book: book["orderbook_fp"].update(no_dollars=[[50, 1000]]),
        lambda book: book["orderbook_fp"].update(no_dollars=[["NaN", "10.00"]]),
    ],
)
def test_unreadable_book_is_an_error_for_that_market_alone(rig, spoil):
    bad, good = rig.game(), rig.game()

    def edit(reply):
        for book in reply["orderbooks"]:
            if book["ticker"] in (bad.home, bad.away):
                spoil(book)

    rig.kalshi.inject(faults.rewrite(edit), *BOOKS)
    assert rig.tick().skips == {Reason.UNREADABLE_BOOK: 1}
    assert rig.held() == {good.home: 5}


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
def test_unsound_book_is_skipped_with_its_own_reason(rig, p, bid, ask, size, reason):
    rig.game(p, bid, ask, size)
    assert rig.tick().skips == {reason: 1}
    assert rig.entries(entries.Intent) == []


def test_our_own_bid_does_not_make_a_book_sound(rig):
    game = rig.game(size=1)
    rig.tick()
    rig.quote(game.home, "0.30", "0.51")
    rig.believe(game, 0.64)
    assert rig.tick().skips == {Reason.WIDE: 1}
    assert len(rig.exchange.orders) == 1


@pytest.mark.parametrize("league_knows", [True, False])
def test_game_in_play_is_not_traded_though_its_market_is_active(rig, league_knows):
    game = rig.game(0.35, "0.24", "0.25", hours=-40 / 60)
    if league_knows:
        game.game.begin()
    assert rig.tick().skips == {Reason.STARTED if league_knows else Reason.TOO_LATE: 1}
    assert rig.entries(entries.Intent) == []


def test_game_seen_under_way_is_not_traded_when_a_stale_reply_lists_it_as_to_come(rig):
    listed = rig.game()
    listed.game.begin()
    rig.tick()
    rig.restart()
    listed.game.code = "S"
    rig.tick()
    assert rig.entries(entries.Intent) == []


def test_game_that_began_and_is_listed_for_a_later_date_is_to_come_again_only_after_two_days(rig):
    game = rig.game().game
    game.begin()
    rig.tick()
    game.postpone(game.start + timedelta(days=3))
    assert [rig.tick(days=days).games for days in (0, 1, 1, 0)] == [0, 0, 0, 1]


def test_slate_writes_nothing_when_a_game_has_newly_begun(rig):
    listed = rig.game()
    rig.tick()
    listed.game.begin()
    with closing(Database(rig.settings["database_url"])) as other, other.lock(), other.writing():
        assert rig.daemon.slate()[1] == []


def test_doubleheader_is_two_games_each_with_its_own_market(rig):
    first = rig.game(0.57, hours=1.1, clubs=("MIL", "STL"), number=1)
    second = rig.game(0.41, hours=7.1, clubs=("MIL", "STL"), number=2)
    rig.tick()
    assert rig.held() == {first.home: 5, second.home: -5}


def test_suspended_game_is_never_priced_as_a_new_one(rig):
    game = rig.game(0.5)
    rig.tick()
    game.game.begin()
    game.game.suspend(until=game.game.start + timedelta(days=1))
    rig.believe(game, 0.57)
    rig.tick(hours=20)
    assert rig.entries(entries.Intent) == []


def test_postponed_games_orders_are_cancelled_and_its_ticker_is_not_linked_to_tomorrows_game(rig):
    today = rig.game(size=1, clubs=("MIL", "PIT"))
    tomorrow = rig.game(0.5, hours=28, clubs=("MIL", "PIT"))
    rig.tick()
    today.game.postpone(to=today.game.start + timedelta(hours=24), number=2)
    rig.believe(tomorrow, 0.57)
    rig.tick()
    rig.quote(today.home, "0.48", "0.50", 2000)
    rig.tick(hours=20)
    assert (resting(rig), rig.held()) == ([], {today.home: 1, tomorrow.home: 5})


def test_one_game_with_no_pitcher_and_one_malformed_leave_the_other_thirteen(rig):
    rig.restart(trader_protocol="day_cap = 1\ndate_cap = 1")
    games = [rig.game() for _ in range(15)]
    games[3].game.name_starter(games[3].clubs[0], None)
    games[9].game.malformed = True
    report = rig.tick()
    assert len(rig.held()) == 13
    assert report.skips[Reason.NO_STARTER] == 1 and Reason.UNREADABLE_GAME in report.skips


def test_model_that_raises_on_one_game_leaves_the_others(rig):
    rig.game("not a number")
    good = rig.game()
    assert [failure.step for failure in rig.tick().failures] == ["winner forecast"]
    assert rig.held() == {good.home: 5}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda rig, game: rig.believe(game, 0.56), "no_edge"),
        (lambda rig, game: rig.believe(game, 0.90), "implausible_edge"),
        (lambda rig, game: game.game.name_starter(game.clubs[1], None), "no_starter"),
        (lambda rig, game: game.game.begin(), "started"),
        (lambda rig, game: game.game.postpone(), "called_off"),
        (lambda rig, game: game.game.move(game.game.start - timedelta(hours=6, minutes=55)), "moved"),
        (lambda rig, game: rig.mlb.inject(faults.status(500), times=None), "no_schedule"),
        (lambda rig, game: rig.mlb.inject(faults.status(200, b"{"), times=None), "no_schedule"),
        (lambda rig, game: rig.kalshi.inject(faults.status(500), *BOOKS, times=None), "no_book"),
        (
            lambda rig, game: rig.kalshi.inject(faults.lost_request, "GET", "/events", times=None),
            "no_contract",
        ),
        (
            lambda rig, game: rig.kalshi.inject(faults.status(500), "GET", "/fills", times=None),
            "unreconciled",
        ),
        (lambda rig, game: rig.restart(trader_halt=True), "halted"),
        (lambda rig, game: rig.restart(trader_live=False), "live_off"),
    ],
)
def test_resting_order_is_cancelled_when_it_no_longer_qualifies(rig, change, reason):
    game = rig.game(size=1)
    rig.tick()
    change(rig, game)
    rig.tick()
    assert (resting(rig), cancelled_for(rig), len(rig.exchange.orders)) == ([], [reason], 1)


def test_resting_order_that_still_qualifies_keeps_its_place_when_the_starter_changes(rig):
    game = rig.game(size=1)
    rig.tick()
    game.game.name_starter(game.clubs[1], 123456)
    rig.believe(game, 0.568)
    rig.tick()
    assert (len(resting(rig)), rig.exchange.methods["DELETE"]) == (1, 0)


@pytest.mark.parametrize(
    ("market", "quote", "reason"),
    [("away", ("0.70", "0.72"), "implausible_edge"), ("home", ("0.40", "0.60"), "wide")],
)
def test_resting_order_is_cancelled_when_the_market_falls_away_from_it(rig, market, quote, reason):
    game = rig.game(size=1)
    rig.tick()
    rig.quote(getattr(game, market), *quote)
    rig.tick()
    assert (resting(rig), rig.entries(entries.Cancellation, mode="live")[0].reason) == ([], reason)


def dawdle(rig):
    """A fault that hangs for as long as the client will wait."""

    def fault(app, request):
        rig.clock.sleep(request.extensions["timeout"]["read"])
        return faults.hang()(app, request)

    return fault


def test_feed_that_eats_the_ticks_time_still_leaves_time_to_cancel(direct_rig):
    rig = direct_rig
    rig.game(size=1)
    rig.tick()

    rig.restart(trader_deadline=20)
    rig.mlb.inject(dawdle(rig), times=None)
    assert rig.tick().seconds < 20
    assert resting(rig) == []


def test_finished_game_whose_feed_hangs_does_not_stop_the_others_being_priced(direct_rig):
    rig = direct_rig
    played, _ = rig.game(0.5, hours=1), rig.game(size=1)
    rig.tick()
    rig.finish(played)
    rig.restart(trader_deadline=10)
    rig.mlb.inject(dawdle(rig), "GET", "/feed/live", times=None)
    assert (rig.tick(hours=4).failures, len(resting(rig))) == ([], 1)


def test_rate_limit_on_reads_is_waited_out(rig):
    game = rig.game()
    rig.kalshi.inject(faults.status(429, {"error": {"code": "too_many_requests"}}), *BOOKS, times=2)
    report = rig.tick()
    assert (report.failures, rig.held()) == ([], {game.home: 5})
    assert report.seconds >= 1.5


def test_maintenance_window_places_nothing_and_says_so(rig):
    rig.game()
    rig.exchange.pause(3)
    report = rig.tick()
    assert (report.why, rig.exchange.methods["POST"]) == ("Blocked: the exchange has paused trading.", 0)


@pytest.mark.parametrize(
    ("code", "body", "words"),
    [
        (403, {"error": {"code": "Trading is not available in your region"}}, "region"),
        (429, {"error": "too many requests"}, "rate"),
    ],
)
def test_refusal_that_would_meet_every_order_stops_them_and_is_named(rig, code, body, words):
    rig.game()
    rig.game()
    rule = rig.kalshi.inject(faults.status(code, body), *CREATE, times=None)
    assert words in rig.tick().failures[0].message.lower()
    assert (rule.hits, [order.state for order in rig.orders()]) == (1, [OrderState.REJECTED])


def test_clock_twelve_minutes_off_is_named(rig):
    rig.game()
    rig.clock = ManualClock(rig.clock.now() - timedelta(minutes=12))
    assert "clock" in rig.tick().failures[0].message
    assert rig.exchange.orders == []


def test_406_from_mlb_is_named_and_not_hammered(rig):
    rig.game()
    rule = rig.mlb.inject(faults.status(406), times=None)
    assert "406" in rig.tick().failures[0].message
    assert (rule.hits, rig.entries(entries.Intent)) == (1, [])


def test_failure_is_entered_once_as_a_code(rig):
    rig.mlb.inject(faults.lost_request, times=None)
    reports = [rig.tick() for _ in range(3)]
    assert [report.failed_in_a_row for report in reports] == [1, 2, 3]
    assert [(entry.step, entry.code) for entry in rig.entries(entries.Error)] == [
        ("baseball schedule", "unreachable")
    ]


def test_nothing_after_a_games_start_moves_its_recorded_forecast_or_grade(rig):
    game = rig.game(None, "0.50", "0.52", hours=0.3)
    rig.tick()
    (forecast,) = rig.entries(entries.ForecastEntry)
    rig.believe(game, 0.99)
    rig.quote(game.home, "0.90", "0.91")
    rig.tick(hours=1)
    rig.finish(game)
    rig.tick(hours=3)
    (grade,) = rig.entries(entries.Grade)
    assert rig.entries(entries.ForecastEntry) == [forecast]
    assert {mark.outcome: mark.chance for mark in grade.marks} == forecast.chances
    assert {mark.close for mark in grade.marks} == {D("0.51"), None}
