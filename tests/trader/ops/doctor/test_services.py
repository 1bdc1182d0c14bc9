"""What the doctor asks of the services, and what it says of their answers."""

import re
from datetime import timedelta

import pytest

from tests.trader.football.conftest import FootballSandbox
from tests.trader.simulator.faults import rewrite, status
from trader.findings import Health
from trader.ops.doctor.diagnosis import diagnose
from trader.settings import Settings


@pytest.fixture
def sandbox(direct_sandbox):
    return direct_sandbox


def line(findings, start):
    (found,) = (str(f) for f in findings if f"{f.check} {f.words}".startswith(start))
    return found


def failures(findings):
    return [finding.check for finding in findings if finding.health is Health.FAILED]


def kinds(heard):
    """A request less its dates, ids and tickers."""
    return {(re.sub(r"\d+", "N", each.path), each.params.get("series_ticker")) for each in heard}


def test_full_slate_is_counted_with_its_contracts_and_books(sandbox, examine):
    for _ in range(15):
        sandbox.game()
    findings = examine()
    assert failures(findings) == []
    assert "ok. baseball winner: 15 games, 30 of 30 contracts" in line(findings, "contracts baseball winner")
    assert "ok. 30 of 30 order books" in line(findings, "books")
    assert set(sandbox.exchange.methods) == {"GET"}


def test_every_kind_of_request_that_live_ticks_read_with_is_made(sandbox, examine):
    ticked, examined = [], []
    sandbox.daemon.network.on_reply = ticked.append
    played, _ = sandbox.game(hours=1), sandbox.game(hours=30)
    sandbox.tick()
    sandbox.clock.sleep(4 * 3600)
    sandbox.finish(played)
    sandbox.tick()
    examine(examined.append)
    assert len(kinds(ticked)) > 15
    assert kinds(ticked) - kinds(examined) == {("/portfolio/events/orders", None)}


def test_roster_is_read_even_in_winter_and_its_failure_is_a_warning_that_says_the_cost(sandbox, examine):
    assert ": ok. " in line(examine(), "sources MLB's rosters")
    sandbox.mlb.inject(status(404), path="/roster", times=None)
    findings = examine()
    assert re.search("warning.*HTTP 404.*before its first game", line(findings, "sources MLB's rosters"))
    assert failures(findings) == []


def test_off_season_passes_and_says_what_could_not_be_checked(examine):
    findings = examine()
    assert failures(findings) == []
    for start in ("league feeds", "sources MLB's game feed", "contracts baseball winner", "books"):
        assert ": not checked. " in line(findings, start)
    assert "off-season" in line(findings, "league feeds")


@pytest.mark.parametrize(
    ("changed", "health", "linked"), [(1, "warning", "1 game, 2"), (2, "FAILED", "0 games, 0")]
)
def test_tickers_in_a_new_form_are_counted_and_quoted(sandbox, examine, changed, health, linked):
    def respell(page):
        for event in page["events"][:changed]:
            for market in event["markets"]:
                market["ticker"] = market["ticker"].replace("26APR14", "2026_04_14_")

    sandbox.game()
    sandbox.game()
    sandbox.kalshi.inject(rewrite(respell), path="/events", times=None)
    found = line(examine(), "contracts baseball winner")
    assert f"{health}. baseball winner: {linked} of 4 contracts" in found
    assert f"{2 * changed} because the ticker is in a form that we do not know ('KXMLBGAME-2026_04" in found


@pytest.mark.parametrize(
    ("path", "edit", "check"),
    [
        ("/series/", lambda body: body["series"].update(fee_type="flat"), "contracts"),
        ("/orderbooks", lambda body: [row.pop("orderbook_fp") for row in body["orderbooks"]], "books"),
        ("/portfolio/fills", lambda body: body.pop("fills"), "account"),
    ],
)
def test_reply_that_would_stop_every_order_fails_its_check(sandbox, examine, path, edit, check):
    sandbox.game()
    sandbox.kalshi.inject(rewrite(edit), path=path, times=None)
    assert failures(examine()) == [check]


def test_empty_schedule_while_kalshi_lists_games_fails_as_a_tick_would(sandbox, examine):
    sandbox.game()
    sandbox.mlb.inject(status(200, {"dates": []}), times=None)
    assert re.search(
        "FAILED.*0 of 2 contracts.*Ticks would fail", line(examine(), "contracts baseball winner")
    )
    assert sandbox.tick().failures


def test_game_today_with_no_contract_is_a_warning_that_names_the_series(sandbox, examine):
    sandbox.league.add("BOS", "NYY", sandbox.clock.now() + timedelta(hours=7))
    assert "warning. baseball winner: Kalshi lists no contract in KXMLBGAME" in line(
        examine(), "contracts baseball winner"
    )


def test_mlbs_406_is_named_as_a_block_on_the_host(sandbox, examine):
    sandbox.mlb.inject(status(406), times=None)
    findings = examine()
    assert failures(findings) == ["league feeds"]
    assert re.search("HTTP 406.*a block on this host.*before you fund", line(findings, "league feeds"))


@pytest.mark.parametrize(
    ("days", "words"),
    [
        (30, "ok. .*until 2026-05-14"),
        (6, "warning. .*lapses on 2026-04-20.*confirm your location"),
        (-1, "FAILED. .*lapsed on 2026-04-13.*confirm your location"),
        (None, "warning. .*never made"),
    ],
)
def test_attestation_is_judged_by_its_date(sandbox, examine, days, words):
    sandbox.exchange.keys.attested_until = days and sandbox.clock.now() + timedelta(days=days)
    assert re.match(f"attestation: {words}", line(examine(), "attestation"))


def test_locked_key_is_checked_in_its_own_subaccount(sandbox, examine):
    sandbox.game()
    sandbox.exchange.keys.subaccount = 7
    findings = examine()
    assert failures(findings) == []
    assert "the key's own subaccount" in line(findings, "account")
    assert "Shard 3 has $1,000.00" in line(findings, "shard funding")
    assert "warning" in line(findings, "attestation")


def test_football_is_checked_in_full_while_baseball_is_down():
    with FootballSandbox() as football:
        match = football.match()
        match.elevens = ([f"A {n}" for n in range(11)], [f"B {n}" for n in range(11)])
        for name in ("home", "draw", "away"):
            football.offer(match, name, "0.33")
        settings = Settings(**football.settings | {"trader_sports": "baseball,football"})
        findings = list(diagnose(settings, None, football.clock))
    assert failures(findings) == ["league feeds"]
    assert "ok. football match: 1 game, 3 of 3 contracts" in line(findings, "contracts football match")
    sources = [finding.health for finding in findings if finding.check == "sources"]
    assert sources == [Health.OK] * 4


def test_public_trades_that_cannot_be_read_are_a_warning(sandbox, examine):
    sandbox.game()
    sandbox.kalshi.inject(status(404), "GET", "/markets/trades")
    assert "warning. 2 of 2 order books were read. Resting paper orders" in line(examine(), "books")
