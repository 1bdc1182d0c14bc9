"""The site under a real `trader run`."""

import os
import signal
import socket
from pathlib import Path

import httpx
import pytest

from tests.trader.cli.test_processes import await_line, finish, sandbox, start  # noqa: F401
from trader.ops.site_process import site_settings
from trader.settings import Settings


def test_site_is_given_its_settings_and_no_secret_but_the_database():
    secret = "http://127.0.0.1:9/hunter2"
    private = ("kalshi_api_key_id", "kalshi_private_key", "trader_alert_urls", "trader_heartbeat_url")
    given = site_settings(
        Settings(
            **dict.fromkeys(private, secret), trader_live=True, trader_interval=7, database_url="sqlite:///a"
        )
    )
    assert "hunter2" not in str(given)
    assert Settings(**given) == Settings(trader_interval=7, database_url="sqlite:///a")


@pytest.mark.slow
def test_site_that_dies_is_started_again_once_its_port_is_free_and_ticks_go_on(sandbox):  # noqa: F811
    process = start(sandbox, "run", trader_interval=1)
    running = await_line(process, "Running")
    os.kill(running["site_pid"], signal.SIGKILL)
    await_line(process, "tick")
    port = httpx.URL(running["site"]).port
    with socket.create_server(("127.0.0.1", port)):
        next(line for line in process.stderr if "cannot listen" in line)
        await_line(process, "tick")
    await_line(process, "The site is running again")
    assert httpx.get(f"{running['site']}/readyz", timeout=60).status_code == 200
    process.terminate()
    assert finish(process)[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_site_has_no_key_and_ends_with_the_daemon(sandbox, number):  # noqa: F811
    process = start(sandbox, "run")
    running = await_line(process, "Running")
    assert httpx.get(f"{running['site']}/healthz", timeout=60).status_code == 200
    if (environment := Path(f"/proc/{running['site_pid']}/environ")).exists():
        assert "KALSHI_PRIVATE_KEY" in sandbox.environment
        names = [variable.partition(b"=")[0] for variable in environment.read_bytes().split(b"\0")]
        assert b"PATH" in names and not [name for name in names if name.startswith(b"KALSHI_")]
    process.send_signal(number)
    finish(process)  # The site shares the log's pipe, so this waits for both.
    with pytest.raises(httpx.ConnectError):
        httpx.get(running["site"])
