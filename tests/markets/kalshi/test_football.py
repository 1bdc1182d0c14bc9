import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from msgspec.structs import replace

from markets.kalshi import replies
from markets.kalshi.football import Meeting, link_contracts
from markets.kalshi.venue import as_contract
from markets.skips import Reason
from sports.football.competitions import COMPETITIONS
from tests.sports.football.test_espn import board, capture
from trader.simulator.football import Kickoff

LEAGUE = COMPETITIONS["Premier League"]
MEETING = Meeting("1", LEAGUE, date(2026, 3, 22), "Tottenham Hotspur", "Nottingham Forest")
SYNTHETIC = Kickoff(1, LEAGUE, "Tottenham", "Nottingham", datetime(2026, 3, 22, 14, tzinfo=UTC)).contracts()


def captured(shared, name):
    markets = json.loads((shared / f"kalshi/captures/soccer/{name}.json").read_text())["markets"]
    return [as_contract(replies.Market.model_validate_json(json.dumps(market))) for market in markets]


def link(family, contract, meetings=(MEETING,)):
    return link_contracts(family, [contract], meetings)[contract.ticker]


def test_captured_world_cup_contracts_link_to_the_captured_schedule(shared):
    fixtures = board(capture(shared, "scoreboard_worldcup2026_all")).fixtures
    meetings = {
        game.id: Meeting(game.id, COMPETITIONS[game.competition], game.day, game.home, game.away)
        for game in fixtures
    }
    links = link_contracts("match", captured(shared, "worldcup_game_markets_open"), meetings.values())
    assert (
        len(links),
        len({link.game for link in links.values()}),
        {link.bet for link in links.values()},
    ) == (12, 4, {"match"})
    swiss = links["KXWCGAME-26JUL11ARGSUI-SUI"]
    assert (swiss.yes, swiss.no, meetings[swiss.game].home) == (
        "Switzerland",
        "Switzerland not to win",
        "Argentina",
    )


def test_captured_league_contracts_link_under_the_schedules_names(shared):
    links = link_contracts("match", captured(shared, "epl_game_markets_open"), [MEETING])
    assert {ticker[-3:]: link.yes for ticker, link in links.items()} == {
        "TOT": "Tottenham Hotspur",
        "TIE": "Draw",
        "NFO": "Nottingham Forest",
    }


def test_captured_total_links_when_given_a_followed_series(shared):
    title = json.loads((shared / "kalshi/captures/soccer/usl_total_event.json").read_text())["event"]["title"]
    contract = replace(captured(shared, "usl_total_event")[0], series="KXEPLTOTAL", title=title)
    found = link("goals", contract, [Meeting("1", LEAGUE, date(2026, 9, 26), "Indy Eleven", "Miami")])
    assert (found.yes, found.no) == ("Over 2.5 goals", "Under 2.5 goals")


@pytest.mark.parametrize(
    ("family", "name", "changes", "reason"),
    [
        ("match", "home", {"title": "Totenham vs Nottingham"}, Reason.UNKNOWN_CLUB),
        ("match", "home", {"title": "Tottenham vs Everton"}, Reason.NO_GAME),
        ("match", "home", {"label": "Everton"}, Reason.UNKNOWN_CLUB),
        ("match", "home", {"label": "Tottenham to advance"}, Reason.UNKNOWN_CLUB),
        ("match", "draw", {"label": "Tottenham"}, Reason.UNKNOWN_TICKER),
        ("match", "home", {"event": "KXEPLGAME-26MAR19TOTNFO"}, Reason.NO_GAME),
        ("match", "home", {"event": "KXEPLGAME-26FEB31TOTNFO"}, Reason.UNKNOWN_TICKER),
        ("match", "home", {"event": "KXEPLGAME-26MAR22TOTNFO-1H"}, Reason.UNKNOWN_TICKER),
        ("match", "home", {"series": "KXWCGAME"}, Reason.NO_GAME),
        ("goals", "over", {"strike": Decimal("3.5")}, Reason.UNKNOWN_TICKER),
        ("goals", "over", {"strike_type": "less"}, Reason.UNKNOWN_TICKER),
        ("btts", "btts", {"ticker": "KXEPLBTTS-26MAR22TOTNOT-1H"}, Reason.UNKNOWN_TICKER),
    ],
)
def test_doubtful_contract_is_a_named_skip(family, name, changes, reason):
    assert link(family, SYNTHETIC[name]).game == "1"
    assert link(family, replace(SYNTHETIC[name], **changes)).reason is reason


def test_contract_that_fits_two_matches_is_not_linked():
    assert link("match", SYNTHETIC["home"], [MEETING, MEETING._replace(id="2")]).reason is Reason.AMBIGUOUS
