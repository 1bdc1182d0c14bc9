from datetime import timedelta

import pytest
from typer.testing import CliRunner

from tests.receiver import Receiver
from tests.rig import SHARD, Rig
from tests.trader.doctor.replay import replay
from tests.trader.simulator import faults
from trader.cli.main import app
from wire.clock import SystemClock


@pytest.fixture
def rig(monkeypatch):
    """On the real clock, which the command uses, but with no waiting between retries."""
    monkeypatch.setattr(SystemClock, "sleep", lambda self, seconds: None)
    with Rig(clock=SystemClock()) as made:
        made.game()
        yield made


def doctor(rig, *options, **settings):
    """The exit status, and each check's line."""
    rig.restart(**settings)
    result = CliRunner().invoke(app, ["doctor", *options], env=rig.environment, catch_exceptions=False)
    return result.exit_code, {line[13:27].strip(): line for line in result.stdout.splitlines()}


def failures(lines):
    return {check for check, line in lines.items() if line.startswith("FAILED")}


def test_sound_live_setup_passes_with_its_limits_and_only_gets(rig):
    receiver = rig.enter_context(Receiver())
    status, lines = doctor(rig, "--alert", trader_bankroll=250, trader_alert_urls=receiver.address)
    assert (status, failures(lines), set(rig.exchange.methods)) == (0, set(), {"GET"})
    assert {"settings", "database", "key", "clock", "shard funding", "league feeds", "model"} < lines.keys()
    assert "strict needs at least 5 points of edge after fees, from listing until 10" in lines["limits"]
    assert "its caps are $25.00 on one game, $62.50 placed in one day" in lines["limits"]
    assert len(receiver.about("a test")) == 1


def test_dry_run_needs_no_key(rig):
    status, lines = doctor(rig, trader_live=None, kalshi_api_key_id=None, kalshi_private_key=None)
    assert (status, lines["key"].startswith("not checked"), "paper only" in lines["limits"]) == (
        0,
        True,
        True,
    )


def test_cash_on_the_wrong_shard_is_named_with_the_cure(rig):
    rig.exchange.fund(SHARD, -1000)
    rig.exchange.fund(0, 1000)
    status, lines = doctor(rig)
    assert (status, failures(lines)) == (1, {"shard funding"})
    assert "Shard 3 has $0.00" in lines["shard funding"]
    assert "kalshi.com/account/exchange-indexes" in lines["shard funding"]


def test_payout_that_differs_from_the_ledgers_is_named(rig):
    rig.daemon.tick()
    assert "settlements" not in doctor(rig)[1]
    rig.finish(rig.listed[0], "0.473")
    rig.daemon.tick()
    assert doctor(rig)[1]["settlements"].startswith("ok")
    short = faults.rewrite(lambda page: page["settlements"][0].update(revenue=200))
    rig.kalshi.inject(short, "GET", "/portfolio/settlements")
    words = f"Kalshi paid $2.00 on {rig.listed[0].home}, and the ledger booked $2.36"
    assert words in doctor(rig)[1]["settlements"]


def test_clock_twelve_minutes_off_is_named(rig):
    class Behind(SystemClock):
        def now(self):
            return super().now() - timedelta(minutes=12)

    rig.exchange.clock = Behind()
    status, lines = doctor(rig)
    assert (status, failures(lines)) == (1, {"clock", "key"})
    assert "ahead of Kalshi's" in lines["clock"]
    assert "NTP" in lines["key"]


def test_key_that_cannot_trade_or_is_not_the_accounts_fails(rig):
    rig.kalshi.inject(
        faults.rewrite(lambda body: body["api_keys"][0].update(scopes=["read"])), "GET", "/api_keys"
    )
    assert "write scope" in doctor(rig)[1]["key"]
    assert "are a pair" in doctor(rig, kalshi_api_key_id="another")[1]["key"]


def test_everything_broken_at_once_is_each_reported(rig, tmp_path):
    (tmp_path / "junk.db").write_text("This is not a database. " * 20)
    rig.mlb.inject(faults.status(406), times=None)
    status, lines = doctor(
        rig,
        database_url=f"sqlite:///{tmp_path / 'junk.db'}",
        trader_protocol="min_edge = 5",
        kalshi_private_key="hunter2-not-a-key",
        kalshi_base_url="http://127.0.0.1:9",
        trader_alert_urls="nonsense://hunter2",
    )
    broken = {"protocol", "database", "key", "Kalshi feed", "league feeds", "clock", "alerts"}
    assert (status, failures(lines)) == (2, broken)
    assert "hunter2" not in "".join(lines.values())


def test_ledger_of_the_other_exchange_fails(rig):
    rig.daemon.tick()
    status, lines = doctor(rig, kalshi_env="demo")
    assert (status, failures(lines)) == (2, {"database"})


def test_bad_setting_is_named(rig):
    status, lines = doctor(rig, trader_live="ture")
    assert (status, "TRADER_LIVE" in lines["settings"]) == (2, True)


def test_capture_is_saved_although_a_check_fails_and_shows_the_same_failure_when_replayed(rig, tmp_path):
    rig.mlb.inject(faults.status(406), times=None)
    assert doctor(rig, "--capture", "replies.json")[0] == 1
    findings = replay((tmp_path / "replies.json").read_bytes())
    assert any("HTTP 406" in finding.words for finding in findings)


def test_capture_into_a_missing_folder_is_refused_before_any_request(rig):
    assert (doctor(rig, "--capture", "nowhere/replies.json")[0], rig.exchange.methods) == (2, {})
