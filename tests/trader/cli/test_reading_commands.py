"""Commands that only read, given a database that is not there or not the published one."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest
import sqlalchemy as sa

from db.database import Database
from tests.publisher import trader
from tests.sandbox import Sandbox
from trader.reporting.exports import ledger_lines
from trader.web.publish import MANIFEST

READERS = (
    *("publish site", "record", "parlays", "research gates"),
    *("ledger verify", "ledger export", "ledger export --format csv", "ledger backup saved"),
)


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("command", READERS)
@pytest.mark.parametrize("path", ["no/such.db", "empty.db", "other.db"])
def test_reading_command_refuses_a_wrong_path_and_writes_nothing(command, path, monkeypatch):
    Path("empty.db").touch()
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE recipes (name)")
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{path}")
    before, (status, said) = files(), trader(*command.split())
    assert (status, files()) == (2, before)
    assert f"There is no Stakebook database at {Path(path).resolve()}" in said


@pytest.mark.slow
def test_reading_command_makes_no_table_in_an_empty_postgres(postgres_url, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", postgres_url)
    assert trader("ledger", "verify")[0] == 2
    engine = sa.create_engine(sa.make_url(postgres_url).set(drivername="postgresql+psycopg"))
    assert sa.inspect(engine).get_table_names() == []
    engine.dispose()


def test_status_before_the_first_tick_names_the_path_and_makes_no_database():
    status, said = trader("status")
    assert (status, files()) == (0, {})
    assert "There is no Stakebook database at" in said
    assert "No tick has run yet" in said


@pytest.mark.slow
def test_site_started_before_the_first_tick_makes_no_database_and_shows_it_when_it_comes():
    command, environment = [sys.executable, "-m", "trader", "serve"], os.environ | {"PORT": "0"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as site:
        try:
            url = site.stdout.readline().split()[4]
            assert (httpx.get(f"{url}/healthz", timeout=30).status_code, files()) == (200, {})
            with Sandbox(over_http=False) as sandbox:
                sandbox.tick()
            url = site.stdout.readline().split()[4]
            assert httpx.get(f"{url}/api/status", timeout=30).json()["portfolios"]
        finally:
            site.terminate()
    assert site.returncode == 0


@pytest.fixture
def published(direct_sandbox):
    """As much of a published site as tells whose it is."""
    direct_sandbox.tick()
    Path("site").mkdir()
    Path("site", MANIFEST).write_text("ledger.jsonl")
    Path("site/ledger.jsonl").write_bytes(b"".join(ledger_lines(direct_sandbox.daemon.database)))
    return Path("site/ledger.jsonl")


@pytest.mark.parametrize(("ticks", "fault"), [(0, "is not in"), (1, "differs from")])
def test_site_is_not_replaced_by_a_shorter_or_another_ledgers(published, ticks, fault, monkeypatch):
    before = published.read_bytes()
    monkeypatch.setenv("DATABASE_URL", "sqlite:///other.db")
    Database("sqlite:///other.db").close()
    with Sandbox(over_http=False) as other:
        for _ in range(ticks):
            other.tick(minutes=2)
    status, said = trader("publish", "site")
    assert (status, published.read_bytes()) == (2, before)
    assert fault in said


@pytest.mark.slow
def test_site_is_replaced_by_its_own_ledgers_sequel_or_when_asked(published, direct_sandbox, monkeypatch):
    direct_sandbox.game()
    direct_sandbox.tick()
    assert trader("publish", "site")[0] == 0
    assert b'"kind":"intent"' in published.read_bytes()
    monkeypatch.setenv("DATABASE_URL", "sqlite:///other.db")
    Database("sqlite:///other.db").close()
    assert (trader("publish", "site", "--replace")[0], published.exists()) == (0, False)
