import gzip
import io
import os
import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
import sqlalchemy as sa

from db import schema
from db.archive import Collection
from db.backup import back_up, restore
from db.chain import BrokenLedger
from db.database import Busy, Database
from db.ledger import head
from tests.db.releases.make import HERE as RELEASES
from tests.sandbox import Sandbox
from wire.errors import BadInput

NOTES = Collection("synthetic/notes", str)


def rows(database):
    with database.reading() as connection:
        return {
            table.name: set(connection.execute(sa.select(table))) for table in schema.metadata.sorted_tables
        }


def saved(database):
    back_up(database, out := io.BytesIO())
    return out.getvalue()


def trader(*arguments, url=None, given=b""):
    environment = os.environ | ({"DATABASE_URL": url} if url else {})
    command = [sys.executable, "-m", "trader", "ledger", *arguments]
    return subprocess.run(command, env=environment, input=given, capture_output=True, timeout=60, check=False)


@pytest.fixture
def traded():
    """A position, a resting order, and rows in every table: in the archive, more than a page of them."""
    with Sandbox(over_http=False) as sandbox:
        sandbox.game(size="2.25")
        sandbox.game(bid=None)
        sandbox.tick()
        NOTES.put(sandbox.daemon.database, ((f"né {n}", date(2026, 4, 1), "\0\n'") for n in range(1001)))
        yield sandbox


@pytest.fixture
def empty(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path / 'empty.db'}")) as database:
        yield database


def test_every_row_survives_there_and_back_and_trading_carries_on(traded, database_url, empty):
    url = database_url.replace("stakebook.db", "other.db")
    before = rows(traded.daemon.database)
    assert all(before.values())
    with closing(Database(url)) as other:
        restored = restore(other, io.BytesIO(saved(traded.daemon.database)))
        assert (restored.seq, restored.hash) == head(traded.daemon.database)
        restore(empty, io.BytesIO(saved(other)))
        assert rows(other) == rows(empty) == before

    traded.restart(database_url=url)
    traded.exchange.fill(traded.exchange.orders[0].id)
    assert not traded.tick().failures
    assert (len(traded.exchange.orders), traded.daemon.resume()) == (1, [])
    traded.assert_agrees_with_exchange()


def test_backup_is_of_one_moment_though_a_tick_commits_meanwhile(database_url, empty):
    with Sandbox(database_url, over_http=False) as sandbox, closing(Database(database_url)) as database:
        sandbox.tick()
        before = rows(database)

        class Slow(io.BytesIO):
            def write(self, data):
                if not sandbox.listed:
                    sandbox.game()
                    sandbox.tick()
                return super().write(data)

        back_up(database, out := Slow())
        restore(empty, io.BytesIO(out.getvalue()))
        assert rows(empty) == before != rows(database)


def edited(old, new):
    return lambda packed: gzip.compress(gzip.decompress(packed).replace(old, new, 1), 1)


def with_lines(change):
    return lambda packed: gzip.compress(b"".join(change(gzip.decompress(packed).splitlines(True))), 1)


def flipped(packed, at):
    return packed[:at] + bytes([packed[at] ^ 1]) + packed[at:][1:]


FLAWS = {
    "empty": (lambda packed: b"", "does not begin"),
    "an export": (lambda packed: b'{"hash":"00"}\n', "not a whole backup"),
    "cut in half": (lambda packed: packed[: len(packed) // 2], "cut short"),
    "last byte lost": (lambda packed: packed[:-1], "cut short"),
    "checksum flipped": (lambda packed: flipped(packed, -6), "not a whole backup"),
    "twice over": (lambda packed: packed * 2, "rows are not"),
    "end mark lost": (with_lines(lambda lines: lines[:-1]), "rows are not"),
    "row lost": (with_lines(lambda lines: lines[:-2] + lines[-1:]), "rows are not"),
    "entry repeated": (edited(b'"seq":2,"hash"', b'"seq":1,"hash"'), "repeated"),
    "price out of range": (edited(b'"bid":"0.', b'"bid":"99999999999999999999.'), "out of range"),
    "price not a number": (edited(b'"bid":"0.48"', b'"bid":"NaN"'), "out of range"),
    "other head": (edited(b'"head":"', b'"head":"0'), "head that it names"),
    "entry edited": (edited(b'amount\\":\\"100', b'amount\\":\\"900'), "it was edited"),
    "cash edited": (edited(b'cash\\":\\"', b'cash\\":\\"1'), "portfolios table"),
    "newer format": (edited(b'"version":1', b'"version":2'), "newer release"),
    "newer schema": (edited(b'"schema":"0', b'"schema":"9'), "newer release"),
}


def test_flawed_backup_is_refused_and_leaves_nothing_behind(traded, database_url):
    packed = saved(traded.daemon.database)
    with closing(Database(database_url.replace("stakebook.db", "other.db"))) as empty:
        for name, (spoil, words) in FLAWS.items():
            with pytest.raises((BadInput, BrokenLedger), match=words):
                restore(empty, io.BytesIO(spoil(packed)))
            assert not any(rows(empty).values()), name


def test_backup_with_a_bit_flipped_anywhere_is_called_damaged(empty):
    packed = (RELEASES / "0001" / "ledger.backup").read_bytes()
    for at in range(10, len(packed), len(packed) // 150):
        with pytest.raises(BadInput, match="not a whole backup"):
            restore(empty, io.BytesIO(flipped(packed, at)))
    assert not any(rows(empty).values())


def test_database_with_a_ledger_is_refused_but_synced_data_is_kept(traded, empty):
    NOTES.put(empty, [("own", date(2026, 4, 2), "kept")])
    packed = saved(traded.daemon.database)
    restore(empty, io.BytesIO(packed))
    assert NOTES.read(empty)[-1] == "kept"
    with pytest.raises(BadInput, match="has a ledger already"):
        restore(empty, io.BytesIO(packed))


def test_restore_does_not_run_beside_a_tick(traded, empty):
    with closing(Database(str(empty.engine.url))) as ticking, ticking.lock(), pytest.raises(Busy):
        restore(empty, io.BytesIO(saved(traded.daemon.database)))


def test_command_writes_a_private_file_and_never_overwrites_it(traded, empty):
    file, last = Path("ledger.backup"), "{}:{}".format(*head(traded.daemon.database)).encode()
    assert last in trader("backup", file).stdout
    first = file.read_bytes()
    again = trader("backup", file)
    assert (again.returncode, file.read_bytes(), file.stat().st_mode & 0o777) == (2, first, 0o600)
    assert last in trader("restore", file, url=str(empty.engine.url)).stdout


@pytest.mark.slow
def test_backup_pipes_into_restore_on_postgres(traded, postgres_url):
    assert trader("restore", url=postgres_url, given=trader("backup").stdout).returncode == 0
    assert trader("export", url=postgres_url).stdout == trader("export").stdout != b""


@pytest.mark.slow
def test_ledger_that_could_not_be_restored_is_not_backed_up(traded):
    with traded.daemon.database.writing() as connection:
        connection.execute(schema.positions.delete())
    result = trader("backup", "ledger.backup")
    assert (result.returncode, Path("ledger.backup").exists()) == (1, False)
    assert b"positions table" in result.stderr
