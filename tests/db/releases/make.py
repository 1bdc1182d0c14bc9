"""Keep a small database of this schema and format for later releases: `python -m tests.db.releases.make`.

Once released, a folder here is never made again, and what `scenario` does in its format never changes.
"""

import json
import lzma
import sqlite3
import tempfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import get_args

from db.backup import back_up
from db.schema import REVISION
from markets.contract import Side
from markets.skips import Reason
from strategy.accounting import entries
from tests.promotion import enter_forward_record
from tests.sandbox import CANCEL, CREATE, Sandbox
from tests.trader.simulator.faults import lost_reply, status
from trader.reporting.exports import ledger_lines
from trader.risk.halts import REQUESTED

HERE = Path(__file__).parent


def scenario(sandbox, ledger_format):
    """Synthetic games. It yields wherever the daemon ticks, and leaves one position open, with an order."""
    if ledger_format >= 2:
        yield from _corrections(sandbox)
        yield from _block(sandbox)
    played, scratched = sandbox.game(hours=0.4), sandbox.game(size=2)
    sandbox.kalshi.inject(lost_reply, *CREATE)
    yield
    sandbox.exchange.place(played.home, Side.NO, Decimal("0.52"), 2)
    scratched.game.name_starter(scratched.clubs[1], None)
    yield
    sandbox.clock.sleep(4 * 3600)
    sandbox.finish(played)
    sandbox.game(size=3)
    sandbox.restart(trader_halt=True)
    yield
    sandbox.restart(trader_halt=None)
    sandbox.kalshi.inject(status(400, {"error": {"code": "invalid_order"}}), *CREATE)
    yield
    yield
    sandbox.kalshi.inject(status(500), *CANCEL)
    REQUESTED.put(sandbox.daemon.database, True)
    yield


def _corrections(sandbox):
    """One result is reversed, and one position is written off until its payout is listed."""
    reversed_game, unreadable = sandbox.game(hours=0.4), sandbox.game(hours=0.4)
    yield
    sandbox.clock.sleep(4 * 3600)
    sandbox.finish(reversed_game)
    yield
    sandbox.exchange.settle(reversed_game.home, 0)
    sandbox.exchange.settle(reversed_game.away, 1)
    yield
    sandbox.lag_records(30)
    sandbox.exchange.settle(unreadable.home, Decimal("0.47"), hide=("settlement_value_dollars",))
    yield
    sandbox.lag_records(0)
    sandbox.finish(unreadable, Decimal("0.47"))
    sandbox.clock.sleep(24 * 3600)
    yield


def _block(sandbox):
    sandbox.restart(trader_block="futures")
    yield
    sandbox.restart(trader_block=None)
    yield


def make(scratch, folder):
    with Sandbox(f"sqlite:///{scratch}/made.db", over_http=False) as sandbox:
        writes = []

        def noting(request):
            if request.method != "GET":
                writes[-1].append([request.method, str(request.url), request.content.decode()])
            return sandbox.exchange(request)

        sandbox.kalshi.app = noting
        for _ in scenario(sandbox, entries.FORMAT):
            writes.append([])
            sandbox.tick(minutes=6)
        enter_forward_record(sandbox.daemon, "total", "synthetic", beats_the_close=False)
        kinds = get_args(entries.AnyEntry)
        # Only a ledger that opened in an earlier format has an upgrade.
        missing = set(kinds) - {entries.Upgrade} - set(map(type, sandbox.entries(*kinds)))
        assert not missing, f"The scenario makes no {missing}"

        folder.mkdir(exist_ok=True)
        with (folder / "ledger.backup").open("wb") as out:
            saved = back_up(sandbox.daemon.database, out)
        (folder / "ledger.jsonl.xz").write_bytes(
            lzma.compress(b"".join(ledger_lines(sandbox.daemon.database)))
        )
    with closing(sqlite3.connect(f"{scratch}/made.db")) as made:
        (folder / "sqlite.sql.xz").write_bytes(lzma.compress("\n".join(made.iterdump()).encode()))
    facts = {"head": [saved.seq, saved.hash], "writes": writes, "reasons": " ".join(Reason)}
    (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(scratch, HERE / f"{REVISION}-format-{entries.FORMAT}")
