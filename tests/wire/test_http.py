import gzip
import socket
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import httpx
import pydantic
import pytest

from tests.trader.simulator.faults import Faulty, drip, hang, lost_reply, status
from trader.simulator.server import Router, Server
from wire.clock import ManualClock
from wire.errors import Malformed, OutOfTime, Refused, Unreachable
from wire.http import MEGABYTE, Network, Pace, Service

START = datetime(2026, 7, 10, tzinfo=UTC)


@pytest.fixture
def app():
    return Faulty(lambda request: httpx.Response(200, json={"path": request.url.path, "pad": "x" * 2000}))


@pytest.fixture
def feed(app):
    with Server(Router({"/": app})) as server:
        network = Network(ManualClock(START))
        yield Service(network, "the feed", f"{server.url}/token-in-path/")
        network.close()


def waited(feed):
    return (feed.network.clock.now() - START).total_seconds()


def test_passing_failures_are_retried_with_growing_waits_and_fresh_signatures(app, feed):
    signed = []
    feed.sign = lambda method, path: signed.append((method, path, waited(feed))) or {}
    for fault in (lost_reply, status(429), status(503)):
        app.inject(fault)
    assert b"/token-in-path/a" in feed.get("/a", {"limit": 5})
    assert signed == [("GET", "/token-in-path/a", seconds) for seconds in (0, 0.5, 1.5, 3.5)]


@pytest.mark.parametrize(("code", "attempts"), [(404, 1), (406, 1), (500, 4)])
def test_refusal_keeps_its_status_and_body(app, feed, code, attempts):
    rule = app.inject(status(code, b"why"), times=None)
    with pytest.raises(Refused) as caught:
        feed.get("/a")
    assert (caught.value.status, caught.value.body, rule.hits) == (code, b"why", attempts)


def test_send_makes_one_attempt_and_its_error_hides_the_address_path(app, feed):
    rule = app.inject(lost_reply, times=None)
    with pytest.raises(Unreachable, match="the feed") as caught:
        feed.send("POST", "/a", json={})
    assert rule.hits == 1
    assert "token" not in str(caught.value)


def test_no_wait_or_request_goes_past_the_deadline(app, feed):
    rule = app.inject(status(503), times=None)
    feed.network.deadline = START + timedelta(seconds=1)
    with pytest.raises(Refused):
        feed.get("/a")
    assert (rule.hits, waited(feed)) == (2, 0.5)
    feed.network.clock.sleep(0.5)
    with pytest.raises(OutOfTime):
        feed.get("/a")
    assert rule.hits == 2


@pytest.mark.parametrize("reused", [False, True])
@pytest.mark.parametrize(
    "fault", [hang(), drip(0.01), drip(0.01, headers=True)], ids=["hang", "body", "headers"]
)
def test_server_that_hangs_or_drips_is_given_up_on_and_can_be_asked_again(app, feed, fault, reused):
    if reused:
        feed.get("/a")
    app.inject(fault)
    hasty = replace(feed, timeout=0.05)
    with pytest.raises(Unreachable, match="timed out"):
        hasty.send("GET", "/a")
    assert hasty.last_date != "dripped"
    assert b"/b" in feed.send("GET", "/b")


def test_request_whose_connection_opens_too_late_is_not_sent(app, feed, monkeypatch):
    look_up, rule = socket.getaddrinfo, app.inject(status(200), path="/late")

    def after_the_timer(*arguments):
        for thread in set(threading.enumerate()) - before:
            if isinstance(thread, threading.Timer):
                thread.join()
        return look_up(*arguments)

    before = set(threading.enumerate())
    monkeypatch.setattr(socket, "getaddrinfo", after_the_timer)
    with pytest.raises(Unreachable, match="timed out"):
        replace(feed, timeout=0.1).send("POST", "/late", json={})
    assert rule.hits == 0


def test_signal_to_stop_ends_the_reading_of_a_reply(app, feed):
    def stop(app, request):
        feed.network.stopping = True
        return drip(0.001)(app, request)

    app.inject(stop)
    with pytest.raises(Unreachable):
        feed.send("GET", "/a")


def test_size_limit_applies_after_decompression():
    packed = gzip.compress(bytes(2 * MEGABYTE))
    router = Router(
        {"/": lambda _: httpx.Response(200, content=iter([packed]), headers={"Content-Encoding": "gzip"})}
    )
    feed = Service(
        Network(ManualClock(START), router.transport()), "the feed", "http://127.0.0.1", max_bytes=MEGABYTE
    )
    with pytest.raises(Malformed, match="limit of 1 MB"):
        feed.get("/a")


def test_only_unsigned_reads_follow_redirects(app, feed):
    app.inject(lambda *_: httpx.Response(307, headers={"Location": "/moved"}), path="/a", times=None)
    assert b"/moved" in feed.get("/a")
    with pytest.raises(Refused, match="307"):
        feed.send("POST", "/a")
    feed.sign = lambda method, path: {}
    with pytest.raises(Refused, match="307"):
        feed.get("/a")


def test_unreadable_reply_names_the_field_but_not_its_value(feed):
    with pytest.raises(Malformed, match="path: Input should be a valid integer") as caught:
        feed.read(pydantic.create_model("Reply", path=(int, ...)), "/a")
    assert "token" not in str(caught.value)


def test_pace_allows_a_burst_then_a_steady_rate_and_saves_up_no_more_than_the_burst():
    clock, pace = ManualClock(START), Pace(2, burst=3)
    for _ in range(2):
        began = clock.now()
        for _ in range(7):
            pace.wait(clock)
        assert clock.now() - began == timedelta(seconds=2)
        clock.sleep(3600)
