import os
import re
import subprocess
import sys
from datetime import date, timedelta
from decimal import Decimal as D

import pytest

from db.ledger import read_entries, verify_stored
from markets.skips import Reason
from strategy.accounting import entries
from strategy.forecast import Layer
from tests.trader.simulator.faults import rewrite, status
from tests.trader.web.visitor import Visitor
from trader.football import archive
from trader.football.feeds.imports import read_players, read_seasons
from trader.football.feeds.sync import sync
from trader.football.pool_state import stored
from trader.football.refit import DOWNLOADED


def test_new_user_gets_a_named_skip_then_forecasts_then_a_paper_bet_that_settles(football):
    match = football.match()
    assert not football.tick().failures
    assert football.bets(match)["match"].skip is Reason.NO_HISTORY

    football.tick()
    chances = football.chances(match)
    assert list(chances) == ["Arsenal", "Draw", "Tottenham Hotspur"]
    assert float(chances["Arsenal"]) == pytest.approx(0.46, abs=0.03)
    assert set(football.bets(match)) == {
        "match",
        "goals",
        "btts",
        "handicap",
        "first-half",
        "corners",
        "cards",
    }

    ticker = football.bargain(match)
    football.tick()
    (position,) = football.portfolio().open
    assert (position.ticker, position.family) == (ticker, "match")

    match.finish(2, 0)
    football.exchange.settle(ticker, 1)
    assert not football.tick(hours=11).failures
    assert (
        verify_stored(football.daemon.database).portfolios["paper/unproven"].profit
        == position.count - position.outlay
        > 0
    )
    assert set(football.exchange.methods) == {"GET"}


def priced(football, **match):
    match = football.match(**match)
    football.tick()
    football.tick()
    return match


def test_one_outcome_of_a_match_is_backed_and_all_its_markets_share_a_cap(football):
    football.start(trader_protocol="kelly_fraction = 0.5")
    match = priced(football)
    football.bargain(match)
    football.bargain(match, "draw", "Draw")
    (goals,) = football.bets(match)["goals"].distributions
    football.offer(match, "over", f"{sum(goals.pmf[3:]) - 0.1:.2f}")
    football.bargain(match, "btts", "Both teams score", "btts")
    football.tick()
    assert sorted(position.family for position in football.portfolio("paper/shadow").open) == [
        "btts",
        "goals",
        "match",
    ]
    assert 9 < sum(position.outlay for position in football.portfolio().open) <= 10


def test_real_money_is_not_risked_before_the_gate_clears(football):
    football.start(
        trader_live=True, kalshi_api_key_id="key", kalshi_private_key=football.exchange.keys.issue("key")
    )
    match = priced(football)
    football.bargain(match)
    football.tick()
    assert football.bets(match)["match"].decisions["live"].reason is Reason.GATE_CLOSED
    assert football.portfolio().open
    assert not football.exchange.orders


def test_league_whose_schedule_fails_loses_only_its_own_matches(football):
    spanish = football.match("Barcelona", "Alavés", "La Liga")
    english = priced(football)
    tickers = football.bargain(english), football.bargain(spanish)
    football.faults.inject(status(503), "GET", "/eng.1/", times=None)
    assert Reason.NO_SCHEDULE in football.tick().skips
    assert [position.ticker for position in football.portfolio().open] == [tickers[1]]


def test_league_whose_download_fails_is_tried_again_and_the_others_are_fitted(football):
    english, spanish = football.match(), football.match("Barcelona", "Alavés", "La Liga")
    football.faults.inject(status(200, b"<html>Down for repairs</html>"), "GET", "/2627/E0.csv")
    assert [failure.step for failure in football.tick().failures] == ["football refresh"]
    football.tick()
    assert football.bets(english)["match"].skip is Reason.NO_HISTORY
    assert football.chances(spanish)
    football.tick(hours=1)
    football.tick()
    assert football.chances(english)
    assert football.feeds.requests.count("/results.csv") == 1


def test_unreadable_match_does_not_spoil_its_league(football):
    football.match("Everton", "Wolves")
    match = priced(football)
    football.faults.inject(rewrite(lambda reply: reply["events"][0].pop("date")), "GET", "/eng.1/")
    assert Reason.UNREADABLE_GAME in football.tick().skips
    assert football.chances(match)


def test_strengths_that_could_not_be_renewed_for_a_week_are_not_traded(football):
    match = priced(football, hours=240)
    football.faults.inject(status(500), "GET", ".csv", times=None)
    football.tick(hours=8 * 24)
    football.bargain(match)
    football.tick()
    assert football.bets(match)["match"].skip is Reason.STALE_RATINGS
    football.faults.heal()
    football.tick(hours=1)
    football.tick()
    assert football.portfolio().open


def test_result_that_the_strengths_lack_blocks_its_clubs_until_the_refresh_counts_it(football):
    match = priced(football)
    before = football.chances(match)["Arsenal"]
    football.match("Everton", "Arsenal", hours=-30).finish(0, 6)
    football.bargain(match)
    football.tick()
    assert football.bets(match)["match"].skip is Reason.STALE_RATINGS
    football.daemon.sports[0].refresh()
    football.tick()
    assert football.bets(match)["match"].skip is None
    assert football.chances(match)["Arsenal"] > before


def test_file_that_downloads_but_lacks_old_results_is_stale(football):
    football.match("Everton", "Wolves", hours=-48).finish(1, 0)
    match = priced(football, hours=300)
    football.tick(hours=9 * 24)
    football.bargain(match)
    football.tick()
    assert football.bets(match)["match"].skip is Reason.STALE_RATINGS


def test_promoted_club_gets_a_prior_and_a_misspelt_one_a_named_skip(football):
    promoted, misspelt = football.match("Everton", "Coventry City"), football.match("Wolves", "Arsenall")
    usual = priced(football)
    assert football.chances(promoted)["Everton"] > football.chances(usual)["Arsenal"] + D("0.05")
    assert football.bets(misspelt)["match"].skip is Reason.UNKNOWN_CLUB


def test_shipped_nations_are_shown_at_once_but_traded_only_after_a_download(football):
    match = football.match("Spain", "Turkey", "FIFA World Cup", country="Spain")
    football.offer(match, "home", "0.60")
    football.tick()
    assert football.chances(match)["Spain"] > D("0.6")
    assert football.bets(match)["match"].skip is Reason.STALE_RATINGS
    football.tick()
    assert football.bets(match)["match"].skip is None


def test_host_listed_second_has_the_advantage_and_an_unknown_ground_is_not_traded(football):
    hosted, neutral, unknown = (
        football.match("Spain", "Mexico", "Friendly", hours=hours, country=country)
        for hours, country in ((8, "Mexico"), (80, "USA"), (160, ""))
    )
    football.offer(unknown, "home", "0.30")
    football.tick()
    football.tick()
    assert football.chances(hosted)["Mexico"] > football.chances(neutral)["Mexico"] + D("0.1")
    assert football.bets(unknown)["match"].skip is Reason.NO_FORECAST


def test_posted_elevens_without_the_striker_give_a_lower_confirmed_forecast_recorded_apart(
    football, tmp_path
):
    match = priced(football, hours=2)
    rows = ["date,team,player_id,player,position,minutes,goals,npxg"]
    for played in archive.published("E0").read(football.daemon.database):
        for club in (played.home, played.away):
            rows += [
                f"{played.day},{club},{club}{n},{club} {n},M,90,0,{0.8 if n == 9 else 0.05}"
                for n in range(11)
            ]
            rows.append(f"{played.day},{club},{club}11,{club} 11,Sub,5,0,0")
    (tmp_path / "players.csv").write_text("\n".join(rows))
    read_players(football.daemon.database, [tmp_path / "players.csv"])
    football.daemon.sports[0].refresh()
    football.bargain(match)
    football.tick()
    early = football.chances(match)["Arsenal"]
    assert next(iter(football.chances(match, "scorers"))) == "Arsenal 9 scores"

    match.elevens = [f"Arsenal {n}" for n in range(12) if n != 9], [f"Tottenham {n}" for n in range(11)]
    football.tick(minutes=30)
    assert football.bets(match)["match"].layer is Layer.CONFIRMED
    assert football.chances(match)["Arsenal"] < early - D("0.02")
    assert "Arsenal 9 scores" not in football.chances(match, "scorers")
    recorded = read_entries(football.daemon.database, entries.ForecastEntry)
    assert {entry.layer for entry in recorded if entry.family == "match"} == {Layer.EARLY, Layer.CONFIRMED}


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        ("STATUS_POSTPONED", Reason.CALLED_OFF),
        ("STATUS_FIRST_HALF", Reason.STARTED),
        ("STATUS_DELAYED", Reason.UNKNOWN_STATUS),
    ],
)
def test_match_that_is_not_plainly_scheduled_is_not_traded(football, state, reason):
    match = priced(football)
    football.bargain(match)
    match.status = state
    assert reason in football.tick().skips
    assert not football.portfolio().open


def test_finished_seasons_are_not_downloaded_every_day(football):
    football.feeds.publish(
        "E0", football.clock.now().date() - timedelta(days=300), "Arsenal", "Wolves", (1, 0), (2, 4, 4)
    )
    football.tick()
    football.tick(hours=24)
    assert [football.feeds.requests.count(f"/mmz4281/{season}/E0.csv") for season in (2526, 2627)] == [1, 2]


def test_what_a_tick_imports_of_football_is_light():
    code = "import sys, trader.football.sport; print({'numpy', 'scipy', 'statsmodels'} & set(sys.modules))"
    path = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", code], text=True, env=path).strip() == "set()"


def test_sync_goes_back_as_far_as_asked_and_keeps_up_any_imported_league(football, tmp_path):
    daemon, said = football.daemon, []
    (tmp_path / "D1.csv").write_text("Date,HomeTeam,AwayTeam,FTHG,FTAG\n22/08/2026,Mainz,Koln,1,0\n")
    read_seasons(daemon.database, [tmp_path / "D1.csv"])
    for year in (2019, 2026):
        football.feeds.publish("D1", date(year, 9, 20), "Koln", "Mainz", (2, 2), (2.5, 3.4, 2.9))
    sync(daemon.settings, daemon.network, daemon.database, 2019, said.append)
    assert [match.day.year for match in archive.published("D1").read(daemon.database)] == [2019, 2026, 2026]
    assert "football-data /mmz4281/2021/D1.csv: not published" in said


def test_download_stamped_by_a_clock_years_ahead_does_not_make_the_running_season_final(football):
    database, ahead = football.daemon.database, date(2031, 1, 1)
    DOWNLOADED.put(database, {"/mmz4281/2627/E0.csv": ahead, "E0": ahead})
    football.tick()
    assert stored("E0").get(database).complete == football.clock.now().date()


def test_matchs_page_has_its_handicaps_in_order_and_no_empty_market(football):
    match = football.match()
    football.tick()
    football.tick()
    with Visitor(football) as site:
        page = site.read(f"/slate/espn-{match.id}")
    handicaps = [float(line) for line in re.findall(r"Arsenal ([-+][\d.]+)", page)]
    assert handicaps == [-1, -0.75, -0.5, -0.25, 0]
    assert "Both teams to score" in page
    assert (page.count("Corners"), page.count("Bid")) == (1, 0)
