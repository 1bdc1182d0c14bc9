"""A database that is really locked, full or cut off in mid-tick: no order without an intent, no fill lost."""

import sqlite3
from contextlib import ExitStack, closing, contextmanager

import pytest
import sqlalchemy as sa

from db.database import DatabaseTrouble
from tests.faults.audit import audit
from tests.faults.audited_sandbox import AuditedSandbox


@contextmanager
def locked(sandbox):
    """By another program, for longer than the daemon will wait."""
    engine = sandbox.observer.engine
    if engine.name == "sqlite":
        with closing(sqlite3.connect(engine.url.database, isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield
    else:
        with engine.connect() as other:
            other.exec_driver_sql("BEGIN; LOCK ledger IN EXCLUSIVE MODE")
            yield
            other.exec_driver_sql("ROLLBACK")


@contextmanager
def full(sandbox):
    """SQLite may add no page, and its next entry needs some."""
    with sandbox.daemon.database.writing() as connection:
        connection.exec_driver_sql("CREATE TABLE ballast (body)")
        connection.exec_driver_sql(
            "CREATE TRIGGER big AFTER INSERT ON ledger BEGIN INSERT INTO ballast VALUES (zeroblob(1e6)); END"
        )
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
    yield
    sandbox.restart()
    with sandbox.observer.writing() as connection:
        connection.exec_driver_sql("DROP TRIGGER big")


@contextmanager
def cut_off(sandbox):
    with sandbox.observer.engine.connect() as other:
        holder = "locktype = 'advisory' AND datname = current_database() AND database = pg_database.oid"
        query = f"SELECT pg_terminate_backend(pid, 5000) FROM pg_locks, pg_database WHERE {holder}"
        assert other.scalars(sa.text(query)).all() == [True]
    yield


@pytest.mark.parametrize(
    ("moment", "orders"),
    [("/portfolio/fills", 1), ("/portfolio/balance", 1), ("/portfolio/events/orders", 2)],
    ids=["reading a fill", "before an intent", "during a create"],
)
@pytest.mark.parametrize(
    ("database_url", "trouble", "words"),
    [
        ("sqlite", locked, "locked"),
        ("sqlite", full, "full"),
        pytest.param("postgres", locked, "lock timeout", marks=pytest.mark.slow),
        pytest.param("postgres", cut_off, "connection", marks=pytest.mark.slow),
    ],
    indirect=["database_url"],
)
def test_failing_database_stops_orders_and_loses_no_fill(
    database_url, trouble, words, moment, orders, monkeypatch
):
    monkeypatch.setattr("db.database._TIMEOUT", 0.2 if "sqlite" in database_url else 1)
    with AuditedSandbox(database_url, over_http=False) as sandbox:
        sandbox.is_past_trial = True
        sandbox.game(size=3)
        sandbox.tick()
        sandbox.exchange.fill(sandbox.exchange.orders[0].id)
        sandbox.game()
        sandbox.game()
        with ExitStack() as troubled:

            def begin_trouble(app, request):
                troubled.enter_context(trouble(sandbox))
                return app(request)

            sandbox.kalshi.inject(begin_trouble, path=moment)
            with pytest.raises(DatabaseTrouble, match=words):
                sandbox.tick()
            assert len(sandbox.sent) == orders

        figures = audit(sandbox)
        assert (figures["creates sent"], figures["fills"], figures["halts"]) == (3, 4, 0)
