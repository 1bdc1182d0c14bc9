from datetime import timedelta

import pytest
from typer.testing import CliRunner

from tests.receiver import Receiver
from tests.sandbox import SHARD, Sandbox
from tests.trader.ops.doctor.replay import replay
from tests.trader.simulator import faults
from trader.cli.main import app
from wire.clock import SystemClock


@pytest.fixture
def sandbox(monkeypatch):
    """On the real clock, which the command uses, but with no waiting between retries."""
    monkeypatch.setattr(SystemClock, "sleep", lambda self, seconds: None)
    with Sandbox(clock=SystemClock()) as made:
        made.game()
        yield made


def doctor(sandbox, *options, **settings):
    """The exit status, and each check's line."""
    sandbox.restart(**settings)
    result = CliRunner().invoke(app, ["doctor", *options], env=sandbox.environment, catch_exceptions=False)
    return result.exit_code, {line[13:27].strip(): line for line in result.stdout.splitlines()}


def failures(lines):
    return {check for check, line in lines.items() if line.startswith("FAILED")}


def test_sound_live_setup_passes_with_its_limits_and_only_gets(sandbox):
    receiver = sandbox.enter_context(Receiver())
    status, lines = doctor(sandbox, "--alert", trader_bankroll=250, trader_alert_urls=receiver.address)
    assert (status, failures(lines), set(sandbox.exchange.methods)) == (0, set(), {"GET"})
    assert {"settings", "database", "key", "clock", "shard funding", "league feeds", "model"} < lines.keys()
    assert "strict needs at least 5 points of edge after fees, from listing until 10" in lines["limits"]
    assert "its caps are $25.00 on one game, $62.50 placed in one day" in lines["limits"]
    assert len(receiver.about("a test")) == 1


def test_dry_run_needs_no_key(sandbox):
    status, lines = doctor(sandbox, trader_live=None, kalshi_api_key_id=None, kalshi_private_key=None)
    assert (status, lines["key"].startswith("not checked"), "paper only" in lines["limits"]) == (
        0,
        True,
        True,
    )


def test_cash_on_the_wrong_shard_is_named_with_the_cure(sandbox):
    sandbox.exchange.fund(SHARD, -1000)
    sandbox.exchange.fund(0, 1000)
    status, lines = doctor(sandbox)
    assert (status, failures(lines)) == (1, {"shard funding"})
    assert "Shard 3 has $0.00" in lines["shard funding"]
    assert "kalshi.com/account/exchange-indexes" in lines["shard funding"]


def test_payout_that_differs_from_the_ledgers_is_named(sandbox):
    sandbox.daemon.tick()
    assert "settlements" not in doctor(sandbox)[1]
    sandbox.finish(sandbox.listed[0], "0.473")
    sandbox.daemon.tick()
    assert doctor(sandbox)[1]["settlements"].startswith("ok")
    short = faults.rewrite(lambda page: page["settlements"][0].update(revenue=200))
    sandbox.kalshi.inject(short, "GET", "/portfolio/settlements")
    words = f"Kalshi paid $2.00 on {sandbox.listed[0].home}, and the ledger booked $2.36"
    assert words in doctor(sandbox)[1]["settlements"]


def test_clock_twelve_minutes_off_is_named(sandbox):
    class Behind(SystemClock):
        def now(self):
            return super().now() - timedelta(minutes=12)

    sandbox.exchange.clock = Behind()
    status, lines = doctor(sandbox)
    assert (status, failures(lines)) == (1, {"clock", "key"})
    assert "ahead of Kalshi's" in lines["clock"]
    assert "NTP" in lines["key"]


def test_key_that_cannot_trade_or_is_not_the_accounts_fails(sandbox):
    sandbox.kalshi.inject(
        faults.rewrite(lambda body: body["api_keys"][0].update(scopes=["read"])), "GET", "/api_keys"
    )
    assert "write scope" in doctor(sandbox)[1]["key"]
    assert "are a pair" in doctor(sandbox, kalshi_api_key_id="another")[1]["key"]


def test_everything_broken_at_once_is_each_reported(sandbox, tmp_path):
    (tmp_path / "junk.db").write_text("This is not a database. " * 20)
    sandbox.mlb.inject(faults.status(406), times=None)
    status, lines = doctor(
        sandbox,
        database_url=f"sqlite:///{tmp_path / 'junk.db'}",
        trader_protocol="min_edge = 5",
        kalshi_private_key="hunter2-not-a-key",
        kalshi_base_url="http://127.0.0.1:9",
        trader_alert_urls="nonsense://hunter2",
    )
    broken = {"protocol", "database", "key", "Kalshi feed", "league feeds", "clock", "alerts"}
    assert (status, failures(lines)) == (2, broken)
    assert "hunter2" not in "".join(lines.values())


def test_ledger_of_the_other_exchange_fails(sandbox):
    sandbox.daemon.tick()
    status, lines = doctor(sandbox, kalshi_env="demo")
    assert (status, failures(lines)) == (2, {"database"})


def test_bad_setting_is_named(sandbox):
    status, lines = doctor(sandbox, trader_live="ture")
    assert (status, "TRADER_LIVE" in lines["settings"]) == (2, True)


def test_capture_is_saved_although_a_check_fails_and_shows_the_same_failure_when_replayed(sandbox, tmp_path):
    sandbox.mlb.inject(faults.status(406), times=None)
    assert doctor(sandbox, "--capture", "replies.json")[0] == 1
    findings = replay((tmp_path / "replies.json").read_bytes())
    assert any("HTTP 406" in finding.words for finding in findings)


def test_capture_into_a_missing_folder_is_refused_before_any_request(sandbox):
    assert (doctor(sandbox, "--capture", "nowhere/replies.json")[0], sandbox.exchange.methods) == (2, {})
