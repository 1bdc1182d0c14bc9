"""What every test gets: no network but loopback, no settings from outside, and a database to use."""

import gc
import ipaddress
import os
import sys
from pathlib import Path

import pytest
import sqlalchemy as sa
from hypothesis import settings

from db.database import Database
from tests.databases import postgres_database
from trader.cli.main import COLLECTOR
from trader.settings import Settings

SHARED = Path(__file__).resolve().parents[2] / "shared"
IN_CI = os.environ.get("CI") == "true"
POSTGRES = os.environ.get("TEST_POSTGRES_URL")
PGBOUNCER = os.environ.get("TEST_PGBOUNCER_URL")
CLOSED_PORT = "http://127.0.0.1:9"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if not is_loopback(host.decode() if isinstance(host, bytes) else host):
        pytest.fail(f"Tests may reach only loopback, not {host}")


def is_loopback(host):
    try:
        return host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


sys.addaudithook(refuse_other_hosts)


def pytest_collection_finish():
    """Spare the garbage collector from walking every imported module and collected test again and again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(*COLLECTOR)


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """Child processes inherit it: their feeds are a closed port, and any other host goes to a dead proxy."""
    for name in list(os.environ):
        if name.startswith("TRADER_") or name.lower() in Settings.model_fields:
            monkeypatch.delenv(name)
    for name in Settings.model_fields:
        if name.endswith("_base_url"):
            monkeypatch.setenv(name.upper(), CLOSED_PORT)
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, CLOSED_PORT)
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    # No test needs a public certificate, and each HTTP client would spend 60 ms on loading them all.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path / 'stakebook.db'}")
    monkeypatch.chdir(tmp_path)


def absent(what):
    """Skip for want of something that CI always has."""
    (pytest.fail if IN_CI else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The folder of real captures and data."""
    if not SHARED.is_dir():
        absent("the real files in ../shared")
    return SHARED


@pytest.fixture
def postgres_url():
    """An empty database on the server that TEST_POSTGRES_URL names."""
    if not POSTGRES:
        absent("TEST_POSTGRES_URL")
    with postgres_database(POSTGRES) as url:
        yield url


@pytest.fixture
def pgbouncer_url(postgres_url):
    """The same, through the PgBouncer in transaction mode that TEST_PGBOUNCER_URL names."""
    if not PGBOUNCER:
        absent("TEST_PGBOUNCER_URL")
    pooled = sa.make_url(PGBOUNCER).set(database=sa.make_url(postgres_url).database)
    return pooled.render_as_string(hide_password=False)


@pytest.fixture(
    params=["sqlite", *(pytest.param(kind, marks=pytest.mark.slow) for kind in ("postgres", "pgbouncer"))]
)
def database_url(request):
    """Runs the test on each kind of database."""
    if request.param == "sqlite":
        return os.environ["DATABASE_URL"]
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def database():
    """The SQLite database that DATABASE_URL names."""
    opened = Database(os.environ["DATABASE_URL"])
    yield opened
    opened.close()


@pytest.fixture
def sandbox():
    """Live trading against the simulator, on SQLite."""
    from tests.sandbox import Sandbox

    with Sandbox() as made:
        yield made


@pytest.fixture
def direct_sandbox():
    """The same with no socket between, so that a fault can reach into the daemon's own thread."""
    from tests.sandbox import Sandbox

    with Sandbox(over_http=False) as made:
        yield made
