"""An edit to any table either fails `trader ledger verify` or changes no figure. All is synthetic."""

import gzip
import os
import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from db import schema
from db.database import Database
from tests.publisher import trader
from tests.sandbox import Sandbox
from tests.trader.web.visitor import trade_a_little
from trader.engine.bids import BIDS
from trader.engine.tick_report import REPORT
from trader.reporting import exports
from trader.reporting.health import DaemonHealth
from trader.reporting.history import SettledHistory
from trader.reporting.status import read_status
from trader.reporting.trading_state import Ticks, TradingState
from trader.risk.promotion import live_families
from trader.settings import Settings
from trader.web import views
from trader.web.query import Query

HEALTH = DaemonHealth(Ticks.RUNNING, None, None, "", False, [], None)


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """Two settled bets that their portfolios have let go of, an open one, and a halt."""
    path = tmp_path_factory.mktemp("honest") / "a.db"
    with Sandbox(f"sqlite:///{path}", over_http=False) as sandbox:
        trade_a_little(sandbox)
        sandbox.finish(sandbox.listed[-1])
        sandbox.tick(days=1)
        sandbox.tick(days=9)
        sandbox.game(p=0.59)
        sandbox.tick()
        sandbox.daemon.halt()
    with closing(sqlite3.connect(path)) as file:
        file.executescript(
            "".join(f"DROP TRIGGER ledger_no_{what};" for what in ("update", "delete", "replace"))
        )
        assert file.execute("SELECT count(DISTINCT current) FROM positions").fetchone() == (2,)
    return path.read_bytes()


def edited(honest, statement="SELECT 1", *values):
    Path("stakebook.db").write_bytes(honest)
    with closing(sqlite3.connect("stakebook.db")) as file, file:
        file.execute("PRAGMA synchronous = OFF")
        file.execute(statement, values)


def figures():
    """All that the pages, the API, `status`, `record` and the exports say of money and skill."""
    with closing(Database(os.environ["DATABASE_URL"])) as database:
        for unverified in (REPORT, BIDS):  # The docs say that neither is in the ledger.
            unverified.delete(database)
        state = views.SiteState(
            Settings(), database, SettledHistory(database).catch_up(), TradingState(None, []), HEALTH
        )
        pages = (views.bets, views.model, views.picks, views.parlay_report, views.ledger)
        shown = [page(state, Query()) for page in pages]
        shown += [views.bet(state, Query(number=bet.id)) for bet in shown[0].bets]
        shown += [views.stake(state, Query(portfolio=key)) for key in state.portfolios]
        files = (exports.ledger_lines(database), exports.bets_csv(database), exports.tax_csv(database, 2026))
        models = {adoption.family: adoption.model for adoption in state.history.protocols}
        unlocked = sorted(live_families(database, models))
        return msgspec.json.encode([shown, read_status(database).portfolios, unlocked, *map(list, files)])


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("DELETE FROM positions WHERE NOT current AND portfolio = 'live'", "is missing"),
        ("UPDATE positions SET portfolio = 'live' WHERE NOT current", "`portfolio`"),
        ("UPDATE positions SET current = 2 WHERE current", "`current`"),
        ("UPDATE positions SET changed = 0", "`changed`"),
        ("""UPDATE positions SET body = replace(body, '"value":"0', '"value":"1')""", "`body`"),
        ("UPDATE ledger SET kind = 'skip' WHERE kind = 'grade'", "`kind` column"),
        ("UPDATE ledger SET bet = NULL", "`bet` column"),
        ("UPDATE ledger SET seq = 999 WHERE seq = (SELECT max(seq) FROM ledger)", "`seq` column"),
        (
            "INSERT INTO positions SELECT -id, portfolio, family, status, 0, changed, body FROM positions",
            "no entry accounts for",
        ),
        ("DELETE FROM state WHERE key = 'halts'", "stored halts"),
        ("""UPDATE state SET body = CAST('"demo"' AS BLOB) WHERE key = 'exchange'""", "stored exchange"),
    ],
)
def test_edit_fails_verify_even_with_a_witness_and_is_named(honest, statement, fault):
    edited(honest)
    witness = re.search(r"Head (\S+)", trader("ledger", "verify")[1])[1]
    edited(honest, statement)
    status, said = trader("ledger", "verify", "--witness", witness)
    assert (status, fault in said) == (1, True), said


def test_verdict_stored_outside_the_ledger_unlocks_nothing(honest):
    edited(honest)
    before = figures()
    model = re.search(rb'"family":"total","model":"([^"]+)"', honest)[1].decode()
    verdicts = {"total": {"kind": "gate", "family": "total", "model": model, "games": 200, "cleared": True}}
    edited(honest, "INSERT INTO state VALUES ('gates', ?)", msgspec.json.encode(verdicts))
    assert figures() == before


def spoiled(value, others, chance):
    """Another row's value, one of another type, or this one with a character changed."""
    if chance.random() < 0.4:
        return chance.choice([*others, 0, -1, 2, "live", b"[" * 5000])
    if isinstance(value, int) or not value:
        return (value or 0) + chance.choice((-1, 1, 1000))
    text = value if isinstance(value, str) else value.decode("latin-1")
    places = [found.start() for found in re.finditer(r"\d", text)] or range(len(text))
    at = chance.choice(places)
    text = text[:at] + chance.choice(("0", "1", "7", "", text[at] + "0")) + text[at + 1 :]
    return text if isinstance(value, str) else text.encode("latin-1")


def random_edits(honest, rounds):
    """Each round changes a cell of every column, and deletes a row of every table."""
    chance = random.Random(rounds)
    for table in schema.metadata.sorted_tables:
        edited(honest)
        with closing(sqlite3.connect("stakebook.db")) as file:
            file.row_factory = sqlite3.Row
            rows = file.execute(f"SELECT * FROM {table.name}").fetchall()
        keys = [column.name for column in table.primary_key]
        where = " AND ".join(f"{key} = ?" for key in keys)
        for column in [*table.c.keys(), None] * rounds if rows else ():
            row = chance.choice(rows)
            which = [row[key] for key in keys]
            if column is None:
                yield f"DELETE FROM {table.name} WHERE {where}", *which
            else:
                value = spoiled(row[column], [other[column] for other in chance.choices(rows, k=5)], chance)
                yield f"UPDATE OR IGNORE {table.name} SET {column} = ? WHERE {where}", value, *which


@pytest.mark.parametrize("rounds", [1, pytest.param(12, marks=pytest.mark.slow)])
def test_random_edit_fails_verify_or_changes_no_figure(honest, rounds):
    edited(honest)
    before, caught = figures(), 0
    for edit in random_edits(honest, rounds):
        try:
            edited(honest, *edit)
        except sqlite3.IntegrityError:
            continue
        status, said = trader("ledger", "verify")
        if status:
            assert "The ledger fails at entry" in said, edit
            caught += 1
        else:
            assert figures() == before, edit
    assert caught >= 8 * rounds


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'"version":', b'"x":' + b"[" * 100_000 + b'"version":'),
        (b'"rows":', b'"x":' + b"[" * 100_000 + b'"rows":'),
        (b'"bid":"0.48"', b'"bid":"-1e999998"'),
        (b'"bid":"0.48"', b'"bid":"1e999990"'),
        (b'"bid":"0.48"', b'"bid":"NaN"'),
        (b'"portfolio":"paper/loose"', b'"portfolio":"live"'),
    ],
    ids=lambda text: text[:20],
)
def test_hostile_backup_is_refused_in_a_sentence_and_restores_nothing(honest, old, new, monkeypatch):
    edited(honest)
    assert trader("ledger", "backup", "saved")[0] == 0
    lines = gzip.decompress(Path("saved").read_bytes())
    assert old in lines
    Path("saved").write_bytes(gzip.compress(lines.replace(old, new, 1)))
    monkeypatch.setenv("DATABASE_URL", "sqlite:///new.db")
    status, said = trader("ledger", "restore", "saved")
    assert (bool(status), said.startswith("Error: "), len(said) < 400) == (True, True, True)
    assert "The ledger is empty" in trader("ledger", "verify")[1]
