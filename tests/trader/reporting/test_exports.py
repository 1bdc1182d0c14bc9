"""`trader ledger export` and `verify`, and the script in the docs. Every ledger here is synthetic."""

import csv
import io
import json
import re
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal as D
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from db import chain
from db.ledger import Ledger, head
from markets.orders import OrderState
from strategy.accounting import entries
from tests.trader.web.visitor import Visitor, trade_a_little
from trader.cli.main import app
from wire.errors import BadInput, Problem

DOCS = (Path(__file__).parents[3] / "docs/ledger.md").read_text("utf-8")
EXPORT = Path("ledger.jsonl")


@pytest.fixture
def traded(direct_sandbox):
    trade_a_little(direct_sandbox)
    EXPORT.write_bytes(run("ledger", "export").encode())
    return direct_sandbox


def run(*arguments, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def table(*options):
    return list(csv.DictReader(io.StringIO(run("ledger", "export", "--format", *options))))


def witness(sandbox):
    return "{}:{}".format(*head(sandbox.daemon.database))


def rewritten(old, new):
    """The export with a change, and every hash made good again."""
    previous, lines = chain.GENESIS, []
    for _, body in chain.from_lines(EXPORT.read_bytes().replace(old, new).splitlines()):
        body = chain.encode(replace(chain.decode(body), prev=previous))
        lines.append(chain.to_line(previous := chain.digest(body), body.decode()))
    return "".join(lines).encode()


def test_csv_has_a_row_for_each_bet_with_its_mode(traded):
    rows = table("csv")
    assert len(rows) == len({entry.position for entry in traded.entries(entries.Intent)})
    won, lost, held = (row for row in rows if row["mode"] == "live")
    assert [D(won[name]) for name in ("count", "price", "cost", "close", "closing_value", "profit")] == [
        D(number) for number in ("7", "0.5", "3.6225", "0.55", "0.05", "3.3775")
    ]
    assert (won["portfolio"], won["placed_at"]) == ("strict", "2026-04-14T12:01:00-04:00")
    assert (D(lost["profit"]), held["profit"], held["status"]) == (D("-3.6225"), "", "open")


def test_tax_totals_live_wins_losses_and_fees_apart(traded):
    *rows, total = table("tax", "--year", 2026)
    assert [row["settled"] for row in rows] == ["2026-04-14"] * 2  # It is the 15th in UTC.
    amounts = [D(total[name]) for name in ("cost", "proceeds", "gross_win", "gross_loss", "fees", "net")]
    assert amounts == [7, 7, D("3.5"), D("3.5"), D("0.245"), traded.portfolio().profit]


def test_tax_year_ends_at_midnight_in_new_york_and_names_stay_text(traded):
    ledger, intent = Ledger(traded.daemon.database), traded.entries(entries.Intent, mode="live")[0]
    for hour in (5, 4):
        about = {
            "position": ledger.seq + 1,
            "portfolio": "strict",
            "bet": "b",
            "ticker": "T",
            "side": intent.side,
        }
        at = datetime(2028, 1, 1, hour, 30, tzinfo=UTC)
        for entry in (
            replace(intent, title="=1+1", expires=at, scheduled=at, **about),
            entries.Acknowledgement(**about, order=about["position"], state=OrderState.FILLED, filled=D(7)),
            entries.Fill(
                **about,
                order=about["position"],
                price=D("0.5"),
                count=D(7),
                fee=D(0),
                taker=True,
                traded_at=at,
            ),
            entries.Settlement(**about, value=D(1), count=D(7), profit=D("3.5"), settled_at=at),
        ):
            ledger.record(entry, at, entries.Mode.LIVE, "")
    ledger.commit()
    assert [row["settled"] for row in table("tax", "--year", 2027)] == ["2027-12-31", "total"]
    assert table("tax", "--year", 2028)[0]["title"] == table("csv")[-1]["title"] == "'=1+1"


@pytest.mark.parametrize("options", [("--format", "tax"), ("--year", 2026)])
def test_tax_and_year_need_each_other(options):
    with pytest.raises(BadInput, match="go together"):
        run("ledger", "export", *options)


def test_site_gives_the_same_files_and_figures_as_the_commands(traded):
    with Visitor(traded) as site:
        assert site.get("/ledger.jsonl").content == EXPORT.read_bytes()
        assert site.get("/bets.csv").text == run("ledger", "export", "--format", "csv")
        assert site.get("/tax-2026.csv").text == run("ledger", "export", "--format", "tax", "--year", 2026)
        assert site.json("/api/stake")["portfolios"] == json.loads(run("record", "--json"))
        assert site.json("/api/parlays") == json.loads(run("parlays", "--json"))
        assert "Pairs 1 0 would have won Imagined profit \N{MINUS SIGN}$1.00" in site.read("/parlays")
    assert re.search(r"live +1 +0 +\$1.00 +-\$1.00", run("parlays"))
    assert "strict (live): Too early to say" in run("record")


def test_verify_reads_a_file_a_pipe_or_a_site_with_no_database(traded, monkeypatch):
    seen, stored = witness(traded), run("ledger", "verify")
    monkeypatch.setenv("DATABASE_URL", "nonsense")
    assert seen in stored
    assert f"${traded.portfolio().cash:.2f}" in stored
    assert (
        run("ledger", "verify", EXPORT) == run("ledger", "verify", "-", stdin=EXPORT.read_bytes()) == stored
    )
    assert run("ledger", "verify", ".") == stored
    with Visitor(traded) as site:
        assert (
            run("ledger", "verify", site.url) == run("ledger", "verify", f"{site.url}/ledger.jsonl") == stored
        )
        with pytest.raises(BadInput, match="is a web page"):
            run("ledger", "verify", f"{site.url}/ledger")
        with pytest.raises(Problem, match="HTTP 404"):
            run("ledger", "verify", f"{site.url}/nothing")
    with pytest.raises(Problem, match="nothing was checked"):
        run("ledger", "verify", site.url)


def test_only_a_witness_catches_a_ledger_rewritten_or_cut_short(traded):
    seen, lines = witness(traded), EXPORT.read_bytes().splitlines(keepends=True)
    assert "as they were when witnessed" in run("ledger", "verify", EXPORT, "--witness", seen.upper())
    for forged, fault in (
        (rewritten(b"BOS at", b"TEX at"), "rewritten"),
        (b"".join(lines[:-1]), "cut short"),
    ):
        assert "Without --witness" in run("ledger", "verify", "-", stdin=forged)
        with pytest.raises(chain.BrokenLedger, match=fault):
            run("ledger", "verify", "-", "--witness", seen, stdin=forged)


@pytest.mark.parametrize(
    "arguments", [("missing.jsonl",), (".",), ("--witness", "12"), ("--witness", "0:" + "0" * 64)]
)
def test_verify_explains_bad_arguments(arguments):
    with pytest.raises(BadInput):
        run("ledger", "verify", *arguments)


def test_empty_export_is_not_called_sound(database):
    assert "nothing to verify" in run("ledger", "verify")
    with pytest.raises(Problem, match="holds no entries"):
        run("ledger", "verify", "-", stdin=b"")


def test_strangers_script_from_the_docs_agrees_and_catches_forgeries(traded):
    script = re.search(r"```python\n(.*?)```", DOCS, re.DOTALL)[1]
    assert len(script.splitlines()) <= 35
    Path("check.py").write_text(script)
    whole, seen = EXPORT.read_bytes(), witness(traded)
    lines = whole.splitlines(keepends=True)
    forgeries = [whole.replace(b'"0.5900"', b'"0.6900"', 1), b"".join(lines[:9] + lines[10:])]
    forgeries += [rewritten(b"BOS at", b"TEX at"), b"".join(lines[:-1])]

    def check(content):
        EXPORT.write_bytes(content)
        return subprocess.run(
            [sys.executable, "-I", "-S", "check.py", EXPORT, seen], capture_output=True, text=True
        )

    said = check(whole).stdout
    assert seen in said
    assert D(re.search(r"live strict (\S+)", said)[1]) == traded.portfolio().profit
    assert [check(forged).returncode for forged in forgeries] == [1] * 4


def test_docs_name_every_kind_of_entry_and_its_fields():
    for each in get_args(entries.AnyEntry):
        row = next(
            line
            for line in DOCS.partition("| Kind |")[2].splitlines()
            if line.startswith("| `") and f"`{entries.kind(each)}`" in line.split("|")[1]
        )
        shared = entries.PositionEntry if issubclass(each, entries.PositionEntry) else entries.Entry
        assert [
            name
            for name in each.__struct_fields__
            if name not in shared.__struct_fields__ and f"`{name}`" not in row
        ] == []
