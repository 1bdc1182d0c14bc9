"""A location attestation that lapses, and a key that is locked to a subaccount."""

from datetime import timedelta

import pytest

from strategy.accounting import entries
from tests.receiver import Receiver
from tests.trader.simulator.faults import status
from trader.alerts.outage import Outage
from trader.ops.scheduler import TickRunner


@pytest.fixture
def sandbox(direct_sandbox):
    return direct_sandbox


def test_lapsed_attestation_is_named_with_its_remedy_and_trading_goes_on_once_it_is_renewed(sandbox):
    listed = sandbox.game()
    sandbox.exchange.keys.attested_until = sandbox.clock.now()
    report = sandbox.tick()
    (failure,) = report.failures
    assert (failure.code, "confirm your location" in failure.message) == ("attestation_lapsed", True)
    assert "lapsed on 2026-04-14 at 16:00 UTC" in report.warnings[-1]
    assert [entry.reason for entry in sandbox.entries(entries.Rejection)] == ["attestation_lapsed"]

    sandbox.exchange.keys.attested_until += timedelta(days=30)
    assert (sandbox.tick().warnings, sandbox.held()) == ([], {listed.home: 5})


def test_region_block_stays_a_definite_refusal_when_the_attestation_cannot_be_read(sandbox):
    sandbox.game()
    sandbox.exchange.keys.attested_until = sandbox.clock.now()
    sandbox.kalshi.inject(status(500), path="/api_keys", times=None)
    (failure,) = sandbox.tick().failures
    assert (failure.code, "attestation" in failure.message) == ("region_block", True)
    assert [order.pending for order in sandbox.orders()] == [0]


def test_attestation_is_alerted_from_a_week_ahead_and_once_a_day(sandbox):
    receiver = sandbox.enter_context(Receiver())
    sandbox.restart(trader_alert_urls=receiver.address)
    sandbox.exchange.keys.attested_until = sandbox.clock.now() + timedelta(days=7, hours=1)
    ticker, alerts = TickRunner(sandbox.daemon, Outage("", sandbox.clock, resident=True)), []
    for hours in (0, 2, 1, 24):
        sandbox.clock.sleep(3600 * hours)
        ticker.tick()
        alerts.append(sum("lapses on 2026-04-21" in str(alert) for alert in receiver.about("attention")))
    assert alerts == [0, 1, 1, 2]


@pytest.mark.parametrize("subaccount", [0, 7])
def test_key_locked_to_a_subaccount_trades_cancels_and_settles_in_it(sandbox, subaccount):
    sandbox.exchange.keys.subaccount = subaccount
    listed = sandbox.game(size=3)
    assert not sandbox.tick().failures
    sandbox.restart()
    sandbox.exchange.fill(sandbox.exchange.orders[0].id, 1)
    assert sandbox.daemon.halt() == []
    assert (sandbox.held(), sandbox.exchange.orders[0].remaining) == ({listed.home: 4}, 0)
    sandbox.finish(listed)
    sandbox.restart()
    assert not sandbox.tick(days=20).failures
    sandbox.assert_agrees_with_exchange()


def test_locked_key_is_recognised_from_the_list_of_keys_when_its_refusal_has_other_words(sandbox):
    def other_words(app, request):
        if request.url.path.endswith("/api_keys"):
            keys = [{"api_key_id": "sandbox-key", "scopes": ["read", "write"], "subaccount": 7}]
            return status(200, {"api_keys": keys})(app, request)
        if "subaccount" in request.url.params:
            return status(403, {"error": {"code": "permission_denied"}})(app, request)
        return app(request)

    sandbox.exchange.keys.subaccount, sandbox.kalshi.hook = 7, other_words
    listed = sandbox.game()
    assert (sandbox.tick().failures, sandbox.tick().failures, sandbox.held()) == ([], [], {listed.home: 5})


def test_one_refused_read_does_not_widen_an_ordinary_key_to_every_subaccount(sandbox):
    sandbox.kalshi.inject(status(403, b"<html>Forbidden</html>"), path="/portfolio/positions")
    assert sandbox.tick().failures
    assert not sandbox.tick().failures
    lists = [r.url for r in sandbox.exchange.requests if r.url.path.endswith(("/orders", "/fills"))]
    assert {url.params.get("subaccount") for url in lists} == {"0"}
