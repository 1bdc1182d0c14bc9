"""A table as people write, save and publish it."""

import gzip
import json
from datetime import UTC, datetime
from pathlib import Path

import httpx
import pytest

from markets.contract import Side
from markets.kalshi.replies import Events
from markets.kalshi.venue import as_contract
from markets.skips import Reason
from strategy.accounting import entries
from tests.other_sports import START, list_event
from tests.receiver import Receiver, tick
from tests.sandbox import FEES, NOON, Sandbox, book
from trader.forecast_table.rows import read_models
from trader.ops.doctor.diagnosis import diagnose
from trader.plugins.user_models import Chance
from trader.settings import Settings
from trader.simulator.server import Server
from wire.clock import ManualClock
from wire.errors import BadInput

TICKER = "KXNBAGAME-26APR15DENBOS-BOS"
STARTS = datetime(2026, 4, 16, tzinfo=UTC)
SECRET = "2PACX-1vSecretKeyOfTheSheet"
EXAMPLE = Path(__file__).parents[3] / "examples/nfl_table.csv"


def read(*rows, header="ticker,p_yes,start"):
    [model] = read_models("".join(f"{line}\r\n" for line in (header, *rows)), "the table", NOON.date())
    return model.chances([])


@pytest.mark.parametrize("chance", ["0.57", ".57", "57%", "57.0 %", '"0,57"', "5.7E-01"])
@pytest.mark.parametrize("start", [START, "2026-04-16T00:00:00Z", "2026-04-15 17:00-07:00"])
def test_every_plain_way_to_write_a_chance_and_a_time_reads_alike(chance, start):
    assert read(f"{TICKER.lower()},{chance},{start}") == {TICKER: Chance(0.57, STARTS)}


@pytest.mark.parametrize("chance", ["57", "1", "0", "-0.5", "157%", "1.75", "nan", "#DIV/0!", "+130"])
def test_what_is_not_plainly_a_chance_is_a_skip(chance):
    assert read(f"{TICKER},{chance},{START}")[TICKER].reason is Reason.BAD_CHANCE


@pytest.mark.parametrize(
    "start", ["2026-04-15 20:00", "2026-04-15", "4/15/2026 20:00:00", "46127.83", "2026-04-15 ET", "#N/A"]
)
def test_time_without_a_zone_is_a_skip(start):
    skip = read(f"{TICKER},0.57,{start}")[TICKER]
    assert skip.reason is Reason.BAD_TIME and "and the zone" in skip.detail


@pytest.mark.parametrize("start", ["2026-04-15 9:30 ET", "2026-04-15 09:30:00 EDT", "2026-04-15T09:30 ET"])
def test_eastern_time_is_read_as_people_write_it(start):
    assert read(f"{TICKER},0.57,{start}")[TICKER].start == datetime(2026, 4, 15, 13, 30, tzinfo=UTC)


def test_standard_time_in_summer_is_a_skip_since_it_could_be_an_hour_late():
    skip = read(f"{TICKER},0.57,2026-04-15 20:00 EST")[TICKER]
    assert skip.reason is Reason.BAD_TIME and "New York is on EDT then" in skip.detail


def test_rows_that_disagree_are_both_skipped_and_a_repeat_is_not():
    row = f"{TICKER},0.57,{START}"
    assert read(row, row) == {TICKER: Chance(0.57, STARTS)}
    assert read(row, f"{TICKER},0.43,{START}", row)[TICKER].reason is Reason.BAD_ROW


@pytest.mark.parametrize(
    "row",
    ["Denver to win,0.5,,", f"{TICKER},0.5,,strict", f"{TICKER},0.5,,<b>", f'{TICKER},"0.5', "a,b,c,d,e"],
)
def test_row_that_cannot_be_read_spoils_no_other(row):
    chances = read(row, f"{TICKER},0.57,{START},", header="ticker,p_yes,start,model")
    assert chances.pop(TICKER) == Chance(0.57, STARTS)
    assert [skip.reason for skip in chances.values()] == [Reason.BAD_ROW]


@pytest.mark.parametrize("name", ["NA", "nan", "NULL", "None"])
def test_mark_for_a_missing_value_is_not_taken_for_a_models_name(name):
    chances = read(
        f"{TICKER},0.5,{START},{name}", f"{TICKER},0.57,{START},", header="ticker,p_yes,start,model"
    )
    assert chances.pop(TICKER) == Chance(0.57, STARTS)
    [skip] = chances.values()
    assert skip.reason is Reason.BAD_ROW and f"model is {name!r}" in skip.detail


def test_column_of_something_else_is_not_taken_for_the_models_names():
    with pytest.raises(BadInput, match="names 21 models"):
        read(*(f"{TICKER},0.5,m{n}" for n in range(21)), header="ticker,p_yes,model")


def test_bad_row_is_named_in_the_ledger_and_explained_to_the_operator(direct_sandbox, table):
    home, away = list_event(direct_sandbox)
    table(f"{home},57,{START}", f"{away},0.6", f"{home}X,0.6,{START}")
    report = direct_sandbox.tick()
    assert {(skip.bet, skip.reason) for skip in direct_sandbox.entries(entries.SkipEntry)} == {
        (f"{home}@mine", Reason.BAD_CHANCE),
        (f"{away}@mine", Reason.START_UNKNOWN),
        (f"{home}X@mine", Reason.NO_CONTRACT),
    }
    assert "p_yes is '57'" in report.warnings[0] and not report.failures


@pytest.mark.parametrize(
    ("last", "words"),
    [
        (httpx.Response(200, text=f"\ufeffticker,p_yes,start\r\n{TICKER},60%,{START}"), None),
        (httpx.Response(200, html="<!DOCTYPE html><title>Sign in</title>"), "such as a sign-in page"),
        (httpx.Response(401, html=f"<a href={SECRET}>"), "without signing in"),
        (httpx.Response(503), "answered HTTP 503"),
        (httpx.Response(302, headers={"Location": f"/loop/{SECRET}"}), "could not be reached"),
    ],
)
def test_published_sheet_is_read_through_its_redirect_and_its_address_is_never_told(
    sandbox, monkeypatch, tmp_path, capfd, last, words
):
    def sheet(request):
        if request.url.path.endswith("/pub"):
            assert request.url.params["output"] == "csv"
            return httpx.Response(307, headers={"Location": f"/export/{SECRET}"})
        return httpx.Response(last.status_code, headers=last.headers, content=last.content)

    monkeypatch.setattr("trader.alerts.outage.data_folder", lambda: tmp_path)
    receiver, url = sandbox.enter_context(Receiver()), sandbox.enter_context(Server(sheet)).url
    sandbox.restart(trader_forecasts=f"{url}/d/e/{SECRET}/pub?output=csv", trader_alert_urls=receiver.address)
    list_event(sandbox)
    tick(sandbox)
    if words:
        assert words in receiver.about("your model is skipped")[0]
    else:
        assert sandbox.held("paper/mine")
    assert (
        SECRET not in f"{receiver.alerts}{capfd.readouterr()}{sandbox.entries()}{sandbox.daemon.settings!r}"
    )


def test_address_without_its_scheme_is_not_quoted(direct_sandbox):
    direct_sandbox.restart(trader_forecasts=f"sheets.example/{SECRET}")
    [failure] = direct_sandbox.tick().failures
    assert failure.message.startswith("The file at TRADER_FORECASTS cannot be read")


def test_doctor_runs_the_table_and_counts_its_forecasts(direct_sandbox, table):
    home, away = list_event(direct_sandbox)
    table(f"{home},0.6,{START}", f"{away},40,{START}")
    direct_sandbox.restart(trader_protocol='live_families = ["mine"]')
    findings = diagnose(
        Settings(**direct_sandbox.settings), None, direct_sandbox.clock, direct_sandbox.transport
    )
    [found] = (str(finding) for finding in findings if finding.check == "own models")
    assert "warning. mine: 1 contract priced" in found and "p_yes is '40'" in found
    assert "real money while unproven" in found


def test_example_trades_the_real_nfl_events(shared):
    body = gzip.decompress((shared / "data/nfl/kalshi_events_2026-08-09.json.gz").read_bytes())
    quotes = {market["ticker"]: market for event in json.loads(body)["events"] for market in event["markets"]}
    with Sandbox(clock=ManualClock(datetime(2026, 8, 9, 16, tzinfo=UTC)), over_http=False) as sandbox:
        for event in Events.model_validate_json(body).events:
            for market in event.markets:
                quoted = quotes[market.ticker]
                listed = as_contract(market, event, FEES)
                sandbox.exchange.list_contract(
                    listed, book(quoted["yes_bid_dollars"], quoted["yes_ask_dollars"])
                )
        sandbox.restart(trader_forecasts=str(EXAMPLE), trader_live=False)
        report = sandbox.tick()
        assert (report.failures, report.warnings, report.priced) == ([], [], 32)
        bets = {each.ticker: each for each in sandbox.entries(entries.Intent) if each.portfolio == "mine"}
        monday = bets["KXNFLGAME-26SEP14DENKC-KC"]
        assert (monday.side, monday.title) == (Side.YES, "Denver vs Kansas City")
        assert monday.scheduled == datetime(2026, 9, 15, 0, 15, tzinfo=UTC)
        assert bets["KXNFLGAME-26SEP13MIALV-LV"].side is Side.NO
        assert sandbox.orders("paper/preseason") and sandbox.verify()


@pytest.mark.parametrize("layout", ["ticker,p_yes", "date,away,home,p_home"])
@pytest.mark.parametrize(
    ("meant", "titles"),
    [
        ("valid_until", ["valid_untill", "vaild_until", "valid to", "expires", "Valid until (ET)", "Expiry"]),
        ("model", ["modle", "models", "Model name"]),
        ("start", ["start_time", "strat", "Kick-off", "game_time", "starts_at", "Start (UTC)"]),
    ],
)
def test_near_miss_of_an_optional_header_refuses_the_table_and_is_named(layout, meant, titles):
    for title in titles:
        with pytest.raises(BadInput) as refusal:
            read(header=f"{layout},{title}")
        assert f"{title!r}, which would be ignored. If it means {meant}," in str(refusal.value)


def test_unrelated_columns_and_a_near_miss_beside_the_real_column_are_ignored():
    others = "notes,starter,home_starter,status,valid_from,model_edge,updated_at,time,,valid_until,expiry"
    assert read(f"{TICKER},0.57", header=f"ticker,p_yes,{others}") == {TICKER: Chance(0.57)}
