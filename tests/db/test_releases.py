"""What each release left behind must open, verify and trade on in every later one."""

import json
import lzma
import os
import sqlite3
from contextlib import closing

import httpx
import pytest

from db.backup import restore
from db.database import Database
from db.ledger import head
from db.schema import REVISION
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from tests.db.releases.make import HERE, make, scenario
from tests.sandbox import Sandbox
from trader.ops.verify import verify_export
from trader.reporting.exports import ledger_lines

RELEASES = sorted(facts.parent for facts in HERE.glob("*/facts.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def released_export(release):
    return lzma.decompress((release / "ledger.jsonl.xz").read_bytes())


def carry_on(database_url, release, tmp_path):
    facts = json.loads((release / "facts.json").read_text())
    opening = json.loads(released_export(release).partition(b"\n")[0])
    with Sandbox(f"sqlite:///{tmp_path}/unused.db", over_http=False) as sandbox:
        # Bring the exchange to where that release left it, by the very requests that it sent.
        sandbox.exchange.keys.check = lambda request, now: None
        for _, writes in zip(scenario(sandbox, opening["format"]), facts["writes"], strict=True):
            sandbox.clock.sleep(360)
            for method, url, body in writes:
                assert sandbox.exchange(httpx.Request(method, url, content=body)).is_success
        sandbox.kalshi.heal()
        sandbox.restart(database_url=database_url)
        assert list(head(sandbox.daemon.database)) == facts["head"]
        sandbox.assert_agrees_with_exchange()
        assert sandbox.orders()[-1].state is OrderState.RESTING

        report = sandbox.tick()
        assert (report.failures, report.why.startswith("Halted")) == ([], True)
        assert sandbox.exchange.orders[-1].state is OrderState.CANCELLED
        assert [halt.reason for halt in sandbox.daemon.resume()] == ["operator"]
        sandbox.quote(sandbox.listed[-1].home, "0.47", "0.49")
        assert sandbox.tick().placed["live"] == 1
        for listed in sandbox.listed[-2:]:
            sandbox.finish(listed)
        assert (sandbox.tick(hours=11).failures, sandbox.portfolio().open) == ([], [])
        sandbox.exchange.settle(sandbox.listed[-1].home, 0)
        assert sandbox.tick().failures == []
        sandbox.assert_agrees_with_exchange()

        assert b"".join(ledger_lines(sandbox.daemon.database)).startswith(released_export(release))
        formats = [entry.format for entry in sandbox.entries(entries.Opening, entries.Upgrade)]
        assert formats == sorted({formats[0], entries.FORMAT})


def test_this_schema_has_its_database_kept():
    assert any(release.name.startswith(REVISION) for release in RELEASES), (
        "run `python -m tests.db.releases.make`"
    )


@each_release
def test_every_reason_code_that_a_release_could_store_is_still_known(release):
    facts = json.loads((release / "facts.json").read_text())
    assert set(facts["reasons"].split()) <= set(Reason)


@each_release
def test_released_database_opens_verifies_and_trades_on(release, tmp_path):
    url = os.environ["DATABASE_URL"]
    with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as file:
        file.executescript(lzma.decompress((release / "sqlite.sql.xz").read_bytes()).decode())
    carry_on(url, release, tmp_path)


@each_release
def test_released_backup_restores_and_trades_on(release, database_url, tmp_path):
    with closing(Database(database_url)) as database, (release / "ledger.backup").open("rb") as source:
        restore(database, source)
    carry_on(database_url, release, tmp_path)


@each_release
def test_released_export_verifies_with_the_same_head(release, tmp_path):
    (tmp_path / "ledger.jsonl").write_bytes(released_export(release))
    audit = verify_export(str(tmp_path / "ledger.jsonl"), {})
    assert [audit.seq, audit.hash] == json.loads((release / "facts.json").read_text())["head"]


@pytest.mark.slow
def test_database_made_today_has_every_kind_of_entry_and_trades_on(tmp_path):
    make(tmp_path, tmp_path / "release")
    carry_on(f"sqlite:///{tmp_path}/made.db", tmp_path / "release", tmp_path)
