import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal as D

import pytest
from msgspec.structs import replace

from markets.polymarket import baseball, football
from sports.football.records import Fixture
from sports.game import Game
from tests.canned import service
from wire.errors import Malformed

START = datetime(2026, 8, 29, 17, 5, tzinfo=UTC)
GAME = Game(id="1", sport="baseball", day=START.date(), start=START, away="BOS", home="NYY")
MATCH = Fixture(
    id="2",
    sport="football",
    day=START.date(),
    start=START,
    home="Arsenal",
    away="Brighton & Hove Albion",
    competition="Premier League",
)


def prices(service, games):
    return (baseball if games[0].sport == "baseball" else football).prices(service, games)


def synthetic(**changes):
    title = "Arsenal FC vs. Brighton & Hove Albion FC"
    market = {
        "sportsMarketType": "moneyline",
        "gameStartTime": "2026-08-29 17:05:00+00",
        "outcomes": '["Yes", "No"]',
        "closed": False,
    }
    bids = {"Arsenal FC": 0.6, f"Draw ({title})": 0.2, "Brighton & Hove Albion FC": 0.15}
    markets = [
        market | {"groupItemTitle": name, "bestBid": bid, "bestAsk": round(bid + 0.02, 2)} | changes
        for name, bid in bids.items()
    ]
    return {"title": title, "markets": markets}


def test_rescheduled_ball_game_is_found_by_its_start_and_not_taken_for_the_nightcap(shared):
    event = json.loads((shared / "polymarket/gamma_event_mlb_bos_nyy.json").read_text())
    nightcap = replace(GAME, id="3", start=START + timedelta(hours=6))
    assert prices(service({"events": [event]}), [GAME, nightcap]) == {
        "1": {"BOS": D("0.475"), "NYY": D("0.525")}
    }


def test_captured_match_gives_three_mids(shared):
    page = json.loads((shared / "polymarket/gamma_events_soccer_juv_par.json").read_text())
    match = replace(MATCH, home="Juventus FC", away="Parma Calcio 1913", start=START + timedelta(minutes=100))
    assert prices(service(page), [match]) == {
        "2": {"Juventus FC": D("0.795"), "Draw": D("0.145"), "Parma Calcio 1913": D("0.055")}
    }


def test_outcomes_take_the_schedules_names_and_a_bad_event_spoils_no_other():
    found = prices(
        service({"events": [{"title": 7}], "next_cursor": "a"}, {"events": [synthetic()]}), [MATCH]
    )
    assert found == {"2": {"Arsenal": D("0.61"), "Draw": D("0.21"), "Brighton & Hove Albion": D("0.16")}}


@pytest.mark.parametrize(
    "flaw",
    [
        {"closed": True},
        {"bestBid": None},
        {"bestAsk": 0.01},
        {"sportsMarketType": "spreads"},
        {"gameStartTime": "2026-08-30 17:05:00+00"},
    ],
)
def test_market_that_is_not_a_live_price_on_this_match_is_left_out(flaw):
    assert prices(service({"events": [synthetic(**flaw)]}), [MATCH]) == {}


def test_near_name_or_two_events_give_no_price():
    assert prices(service({"events": [synthetic()]}), [replace(MATCH, home="Arsenal Women")]) == {}
    assert prices(service({"events": [synthetic()] * 2}), [MATCH]) == {}


def test_requests_are_few_even_when_the_cursor_never_ends():
    requests = []
    prices(
        service({"events": [], "next_cursor": "a"}, requests=requests),
        [GAME, replace(MATCH, start=START + timedelta(days=9))],
    )
    assert [request.url.params["tag_slug"] for request in requests] == ["mlb", "mlb"]


def test_reply_in_another_shape_is_a_feed_error():
    with pytest.raises(Malformed):
        prices(service([]), [GAME])
