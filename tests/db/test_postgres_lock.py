"""The lock on PostgreSQL, reached directly and through PgBouncer in transaction mode."""

import subprocess
import sys
from contextlib import closing

import pytest

from db.database import Busy, Database, DatabaseTrouble
from db.state import Document
from tests.sandbox import Sandbox

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("database_url", ["postgres", "pgbouncer"], indirect=True),
]

NOTE = Document("note", int)
HOLD = """
import sys
from db.database import Database
with Database(sys.argv[1]).lock():
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def pair(database_url):
    with closing(Database(database_url)) as first, closing(Database(database_url)) as second:
        yield first, second


def test_lock_is_never_shared_or_stranded_as_two_take_turns(pair):
    for turn in range(12):
        holder, other = pair[turn % 2], pair[1 - turn % 2]
        with holder.lock():
            for _ in range(3):
                NOTE.put(holder, turn)
                with pytest.raises(Busy), other.lock():
                    pass
                assert NOTE.get(other) == turn


def test_killed_holder_frees_the_lock(pair, database_url):
    command = [sys.executable, "-c", HOLD, database_url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"held\n"
        with pytest.raises(Busy), pair[0].lock():
            pass
        child.kill()
    with pair[0].lock(wait=5):
        NOTE.put(pair[0], 1)
    assert NOTE.get(pair[1]) == 1


def test_silent_holder_loses_the_lock_and_can_commit_nothing_more(pair):
    silent, other = pair
    with silent.lock(seconds=1):
        with other.lock(wait=10):
            NOTE.put(other, 1)
        for _ in range(2):
            with pytest.raises(DatabaseTrouble):
                NOTE.put(silent, 2)
    assert NOTE.get(other) == 1


def test_timeouts_are_not_left_on_a_session_for_its_next_user(pair):
    with pair[0].lock(seconds=7):
        NOTE.put(pair[0], 1)
    for _ in range(5):
        with pair[0].reading() as connection:
            for name in ("lock_timeout", "idle_in_transaction_session_timeout"):
                assert connection.exec_driver_sql(f"SHOW {name}").scalar() == "0"


def test_halt_from_another_process_cancels_what_a_running_daemon_has_resting(database_url):
    with Sandbox(f"{database_url}?pgbouncer=true") as sandbox:
        sandbox.game(size=3)
        for _ in range(3):
            sandbox.tick()
        assert sandbox.exchange.orders[0].remaining
        with Sandbox(database_url, sandbox.clock) as operator:
            operator.restart(**sandbox.settings)
            assert operator.daemon.halt() == []
        assert not sandbox.exchange.orders[0].remaining
        assert sandbox.tick().why.startswith("Halted")
        sandbox.assert_agrees_with_exchange()
