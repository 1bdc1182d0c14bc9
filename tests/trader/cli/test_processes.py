"""Real `trader` processes against the simulator, on the real clock."""

import json
import os
import shlex
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from decimal import Decimal as D

import httpx
import pytest

from tests.receiver import TOKEN, Receiver
from tests.sandbox import CREATE, SHARD, Sandbox
from tests.trader.simulator import faults
from wire.clock import SystemClock

pytestmark = pytest.mark.slow


@pytest.fixture
def sandbox(monkeypatch, tmp_path):
    """One game, whose home side the real model favours by about eight points after fees."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with Sandbox(clock=SystemClock()) as made:
        made.game(p=None)
        underprice(made)
        made.restart(port=0)
        yield made


def underprice(sandbox, size=1000):
    game = sandbox.listed[0]
    chance = sandbox.daemon.slate()[0].games[0].line(game.clubs[1]).chance
    sandbox.quote(game.home, f"{chance - D('0.12'):.2f}", f"{chance - D('0.10'):.2f}", size)


def start(sandbox, *arguments, stdout=subprocess.PIPE, **settings):
    environment = sandbox.environment | {name.upper(): str(value) for name, value in settings.items()}
    process = sandbox.enter_context(
        subprocess.Popen(
            [sys.executable, "-m", "trader", *arguments],
            env=environment,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )
    )
    sandbox.callback(process.kill)
    return process


def finish(process):
    log = process.communicate(timeout=90)[1]
    assert "Traceback" not in log
    return process.returncode, log


def trader(sandbox, *arguments, **settings):
    return finish(start(sandbox, *arguments, **settings))


def await_line(process, event):
    return next(line for line in map(json.loads, process.stderr) if line["event"] == event)


def hold(sandbox, *request):
    """Stall the next such request. Gives the events of its arrival and of its release."""
    arrived, released = threading.Event(), threading.Event()

    def stall(app, asked):
        arrived.set()
        released.wait(60)
        return app(asked)

    sandbox.kalshi.inject(stall, *request)
    sandbox.callback(released.set)
    return arrived, released


def test_of_two_ticks_at_once_one_trades_and_alerts_and_the_other_says_so(sandbox):
    receiver = sandbox.enter_context(Receiver())
    sandbox.restart(trader_alert_urls=receiver.address, trader_heartbeat_url=receiver.heartbeat)
    arrived, released = hold(sandbox, *CREATE)
    first = start(sandbox, "tick")
    assert arrived.wait(60)
    status, log = trader(sandbox, "tick")
    assert (status, "Another tick holds the lock" in log) == (0, True)
    released.set()
    status, log = finish(first)
    assert (status, json.loads(log.splitlines()[-1])["why"]) == (0, "Placed 1 order.")
    assert (len(sandbox.exchange.orders), len(receiver.about("filled")), receiver.pings) == (1, 1, 1)


@pytest.mark.parametrize("fault", [faults.hang(), faults.drip(0.2)], ids=["hang", "drip"])
def test_exchange_that_never_finishes_an_answer_fails_the_tick(sandbox, fault):
    sandbox.kalshi.inject(fault, times=None)
    assert trader(sandbox, "tick", trader_deadline=2)[0] == 1


def test_league_that_drips_its_headers_leaves_time_to_cancel(sandbox):
    underprice(sandbox, size=1)
    assert trader(sandbox, "tick")[0] == 0
    assert [order.state for order in sandbox.exchange.orders] == ["resting"]
    sandbox.mlb.inject(faults.drip(0.2, headers=True), times=None)
    assert trader(sandbox, "tick", trader_deadline=30)[0] == 1
    assert [order.state for order in sandbox.exchange.orders] == ["cancelled"]


@pytest.mark.parametrize("command", ["tick", "run"])
def test_process_stuck_outside_the_network_is_ended_at_its_deadline(sandbox, command):
    with closing(sqlite3.connect(sandbox.daemon.database.engine.url.database)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        status, log = trader(sandbox, command, trader_deadline=2)
    assert (status, "deadline of 2 s" in log, sandbox.exchange.orders) == (1, True, [])


def test_receiver_that_hangs_neither_fails_the_tick_nor_holds_the_process(sandbox):
    receiver = sandbox.enter_context(Receiver())
    receiver.faults.inject(faults.hang(), times=None)
    sandbox.restart(trader_alert_urls=f"{receiver.address}?rto=600", trader_heartbeat_url=receiver.heartbeat)
    status, log = trader(sandbox, "tick", trader_deadline=10)
    assert (status, TOKEN in log) == (0, False)
    assert "tick" in [json.loads(line)["event"] for line in log.splitlines()]


@pytest.mark.parametrize(("command", "number"), [("tick", signal.SIGINT), ("run", signal.SIGTERM)])
def test_signal_during_an_order_books_it_and_places_no_other(sandbox, command, number):
    sandbox.restart(trader_protocol="min_edge = 0.01\nmax_edge = 0.5")
    sandbox.game(p=None, bid="0.28", ask="0.30")
    arrived, released = hold(sandbox, *CREATE)
    process = start(sandbox, command)
    assert arrived.wait(60)
    process.send_signal(number)
    threading.Timer(0.5, released.set).start()
    assert finish(process)[0] == (0 if command == "run" else 1)
    assert len(sandbox.exchange.orders) == len(sandbox.orders()) == 1
    assert trader(sandbox, "tick")[0] == 0
    assert len(sandbox.exchange.orders) == 2
    sandbox.assert_agrees_with_exchange()


def test_run_serves_the_site_and_goes_on_after_a_failed_tick(sandbox):
    sandbox.kalshi.inject(faults.status(403), "GET", "/portfolio/")
    process = start(sandbox, "run", trader_interval=1)
    site = await_line(process, "Running")["site"]
    assert await_line(process, "tick")["placed"]["live"] == 0
    assert await_line(process, "tick")["placed"]["live"] == 1
    assert httpx.get(f"{site}/healthz").status_code == 200
    process.terminate()
    assert finish(process)[0] == 0


def test_run_on_a_busy_port_says_so_before_any_order(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, log = trader(sandbox, "run", port=taken.getsockname()[1])
    assert (status, "PORT" in log, sandbox.exchange.orders) == (2, True, [])


def test_unfunded_shard_a_region_block_and_mlbs_406_are_each_named(sandbox):
    sandbox.exchange.fund(SHARD, -1000)
    sandbox.exchange.fund(0, 1000)
    assert "fund shard 3 at kalshi.com" in trader(sandbox, "tick")[1]
    sandbox.kalshi.inject(faults.status(403), times=None)
    sandbox.mlb.inject(faults.status(406), times=None)
    status, log = trader(sandbox, "tick")
    assert (status, "region" in log, "406" in log, sandbox.exchange.orders) == (1, True, True, [])


def test_mangled_key_signs_and_a_damaged_one_is_refused_without_being_quoted(sandbox):
    pem = sandbox.settings["kalshi_private_key"]
    secret = pem.splitlines()[1]
    status, log = trader(sandbox, "tick", kalshi_private_key=pem.replace(secret, secret[:-9]))
    assert (status, "damaged" in log, secret[:-9] in log) == (2, True, False)
    status, log = trader(
        sandbox, "start", trader_role="tick", kalshi_private_key=json.dumps(pem.replace("\n", "\r\n"))
    )
    assert (status, secret in log, len(sandbox.exchange.orders)) == (0, False, 1)


def test_bad_setting_exits_2_and_is_alerted_once_and_so_is_its_cure(sandbox):
    receiver = sandbox.enter_context(Receiver())
    sandbox.restart(trader_alert_urls=receiver.address)
    for name, value in (("TRADER_LIVE", "ture"), ("TRADER_LIV", "true")):
        status, log = trader(sandbox, "tick", **{name: value})
        assert (status, name in log) == (2, True)
    assert trader(sandbox, "tick")[0] == 0
    assert len(receiver.about("ticks are failing")) == len(receiver.about("recovered")) == 1


@pytest.mark.parametrize(
    "slip", [{"trader_protocol": "min_edge = 5"}, {"trader_live": "ture"}, {"trader_liv": 1}]
)
def test_halt_cancels_in_spite_of_a_bad_setting_and_then_names_it(sandbox, slip):
    sandbox.game(size=1)
    sandbox.daemon.tick()
    assert any(order.remaining for order in sandbox.exchange.orders)
    status, log = trader(sandbox, "halt", **slip)
    assert (status, next(iter(slip)).upper() in log) == (2, True)
    assert not any(order.remaining for order in sandbox.exchange.orders)
    assert sandbox.daemon.tick().why.startswith("Halted")


def test_halt_of_what_may_be_the_wrong_database_does_not_pass_for_success(sandbox, tmp_path):
    printed = start(sandbox, "halt", database_url="").communicate(timeout=90)[0]
    assert "set DATABASE_URL" in printed and "No order is left" not in printed
    (tmp_path / ".env").write_text('DATABASE_URL="sqlite:///mine.db\n')
    printed, log = start(sandbox, "halt", database_url="").communicate(timeout=90)
    assert (printed, "line 1" in log) == ("", True)


def test_halt_that_cannot_sign_says_that_orders_may_still_rest(sandbox):
    process = start(sandbox, "halt", kalshi_private_key="not a key")
    printed = process.communicate(timeout=90)[0]
    assert (process.returncode, "may still be resting" in printed) == (2, True)


def test_unreachable_database_is_one_sentence_without_its_password(sandbox):
    status, log = trader(sandbox, "tick", database_url="postgresql://me:hunter2@127.0.0.1:9/db")
    assert (status, log.count("\n"), "hunter2" in log) == (1, 1, False)


def test_closed_pipe_ends_quietly(sandbox):
    sandbox.daemon.tick()
    reader, writer = os.pipe()
    os.close(reader)
    for command in (["ledger", "export"], ["status"], ["--version"]):
        assert trader(sandbox, *command, stdout=writer)[1] == ""
    os.close(writer)


def test_rehearsal_prints_settings_that_trade_against_it(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-m", "trader.simulator"], stdout=subprocess.PIPE, text=True
    ) as simulator:
        try:
            lines = iter(simulator.stdout.readline, "")
            next(lines)
            settings = {}
            while (line := next(lines)).startswith("export"):
                settings.update([shlex.split(line)[1].split("=", 1)])
            command = [sys.executable, "-m", "trader", "tick"]
            tick = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        finally:
            simulator.terminate()
    last = json.loads(tick.stderr.splitlines()[-1])
    assert (tick.returncode, simulator.returncode, last["portfolio"]) == (0, 0, "demo")
    assert last["placed"]["paper/shadow"] > 0
