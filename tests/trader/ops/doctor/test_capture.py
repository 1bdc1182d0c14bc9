"""A capture holds nothing private, and replays to the findings that made it."""

import json
from decimal import Decimal

import pytest

from tests.trader.ops.doctor.replay import replay
from tests.trader.simulator.faults import rewrite, status
from trader.ops.doctor.capture import Recorder
from trader.settings import Settings
from wire.http import Heard

KEY_ID = "a952bcbe-ec3b-4b5b-b8f9-11dae589608c"
SHARDS = {"1", "2", "3"}


@pytest.fixture
def sandbox(direct_sandbox):
    direct_sandbox.restart(
        kalshi_api_key_id=KEY_ID, kalshi_private_key=direct_sandbox.exchange.keys.issue(KEY_ID)
    )
    return direct_sandbox


@pytest.fixture
def capture(sandbox, examine):
    def run():
        recorder = Recorder(Settings(**sandbox.settings), sandbox.clock.now())
        findings = examine(recorder.hear)
        return findings, recorder.capture(findings).decode()

    return run


def leaves(value):
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    else:
        yield value


def test_capture_has_no_key_id_balance_or_holding_even_in_fields_that_are_new(sandbox, capture):
    sandbox.exchange.fund(3, Decimal("76543.21"))
    listed = sandbox.game(size=3)
    sandbox.tick()
    added = {"email": "me@example.org", "bonus": 918273, "by_user": {"u-5566": "4455.66"}, "rate": 0.9182}
    sandbox.kalshi.inject(rewrite(lambda body: body.update(added)), path="/portfolio/", times=None)
    _, text = capture()

    (order,), cash = sandbox.exchange.orders, sandbox.exchange.cash()
    private = [
        KEY_ID,
        "sandbox-key",
        order.id,
        order.client_id,
        f"{cash:.2f}",
        str(int(100 * cash)),
        "127.0.0.1",
    ]
    private += [
        *sandbox.settings["kalshi_private_key"].splitlines(),
        "example.org",
        "918273",
        "5566",
        "4455.66",
    ]
    assert [secret for secret in private if secret in text] == []
    account = {
        r["path"]: r["json"] for r in json.loads(text)["replies"] if r["path"].startswith("/portfolio/")
    }
    assert listed.home in text
    assert listed.home not in json.dumps(account)
    (row,), (fill,) = account["/portfolio/orders"]["orders"], account["/portfolio/fills"]["fills"]
    assert (row["status"], row["fill_count_fp"], row["order_id"]) == ("resting", "0.00", fill["order_id"])


def test_no_amount_or_id_of_a_real_account_reply_is_kept(shared, sandbox):
    for file in (shared / "kalshi/captures/trading").glob("*.json"):
        recorder = Recorder(Settings(**sandbox.settings), sandbox.clock.now())
        recorder.hear(Heard("Kalshi", "/portfolio/any", {}, 200, "", file.read_bytes()))
        (reply,) = json.loads(recorder.capture([]))["replies"]
        kept = set(map(str, leaves(reply["json"]))) & set(map(str, leaves(json.loads(file.read_bytes()))))
        assert {value for value in kept if set(value) & set("123456789")} <= SHARDS, file.name


@pytest.mark.parametrize("path", ["/portfolio/balance", "/exchange/status"])
@pytest.mark.parametrize("shape", [lambda words: {"error": {"message": words}}, str.encode])
def test_error_keeps_its_words_but_not_the_ids_addresses_or_amounts_in_them(sandbox, capture, path, shape):
    words = f"Access denied to {KEY_ID} of me@example.org from 203.0.113.7 holding $4455.66"
    sandbox.kalshi.inject(status(403, shape(words)), path=path, times=None)
    assert "Access denied to this-key of hidden from hidden holding $hidden" in capture()[1]


def test_capture_replays_to_the_same_findings_but_for_the_cash(sandbox, capture):
    for _ in range(3):
        sandbox.game(size=3)
    sandbox.tick()
    sandbox.exchange.page_size = 2
    sandbox.kalshi.inject(rewrite(lambda page: page["events"][0]["markets"][0].pop("status")), path="/events")
    findings, text = capture()

    def remote(findings):
        checks = ("Kalshi feed", "league feeds", "contracts", "books", "clock", "key", "attestation")
        return [str(finding) for finding in findings if finding.check in checks]

    again = replay(text)
    assert remote(again) == remote(findings)
    assert any("3 games, 5 of 6 contracts" in words for words in remote(again))
    said = {finding.check: finding.words for finding in again}
    assert said["account"].startswith("Read 3 orders, 3 fills and 3 positions")
    assert said["shard funding"].startswith("Shard 3 has $0.00")
