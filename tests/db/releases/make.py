"""Keep a small database of this schema for later releases: `python -m tests.db.releases.make`.

Once a schema is released, its folder here is never made again, and `scene` is never changed.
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
from tests.rig import CANCEL, CREATE, Rig
from tests.trader.simulator.faults import lost_reply, status
from trader.reporting.exports import ledger_lines
from trader.risk.halts import REQUESTED

HERE = Path(__file__).parent


def scene(rig):
    """Synthetic games. It yields wherever the daemon ticks, and leaves one position open, with an order."""
    played, scratched = rig.game(hours=0.4), rig.game(size=2)
    rig.kalshi.inject(lost_reply, *CREATE)
    yield
    rig.exchange.place(played.home, Side.NO, Decimal("0.52"), 2)
    scratched.game.name_starter(scratched.clubs[1], None)
    yield
    rig.clock.sleep(4 * 3600)
    rig.finish(played)
    rig.game(size=3)
    rig.restart(trader_halt=True)
    yield
    rig.restart(trader_halt=None)
    rig.kalshi.inject(status(400, {"error": {"code": "invalid_order"}}), *CREATE)
    yield
    yield
    rig.kalshi.inject(status(500), *CANCEL)
    REQUESTED.put(rig.daemon.database, True)
    yield


def make(scratch, folder):
    with Rig(f"sqlite:///{scratch}/made.db", over_http=False) as rig:
        writes = []

        def noting(request):
            if request.method != "GET":
                writes[-1].append([request.method, str(request.url), request.content.decode()])
            return rig.exchange(request)

        rig.kalshi.app = noting
        for _ in scene(rig):
            writes.append([])
            rig.tick(minutes=6)
        enter_forward_record(rig.daemon, "total", "synthetic", beats_the_close=False)
        kinds = get_args(entries.AnyEntry)
        missing = set(kinds) - set(map(type, rig.entries(*kinds)))
        assert not missing, f"The scene makes no {missing}"

        folder.mkdir(exist_ok=True)
        with (folder / "ledger.backup").open("wb") as out:
            saved = back_up(rig.daemon.database, out)
        (folder / "ledger.jsonl.xz").write_bytes(lzma.compress(b"".join(ledger_lines(rig.daemon.database))))
    with closing(sqlite3.connect(f"{scratch}/made.db")) as made:
        (folder / "sqlite.sql.xz").write_bytes(lzma.compress("\n".join(made.iterdump()).encode()))
    facts = {"head": [saved.seq, saved.hash], "writes": writes, "reasons": " ".join(Reason)}
    (folder / "facts.json").write_text(json.dumps(facts, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(scratch, HERE / REVISION)
