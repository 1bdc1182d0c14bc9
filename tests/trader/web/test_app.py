import asyncio
import signal
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import httpx
import pytest
import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families

from db import schema
from db.ledger import head
from markets.contract import Side
from tests.sandbox import SHARD
from tests.trader.simulator.faults import status
from tests.trader.web.visitor import TABS, Visitor, addresses, words
from trader.engine.tick_report import REPORT
from trader.settings import Settings
from trader.web.query import Refusal
from trader.web.request_queue import RequestQueue
from trader.web.server import serving
from wire.errors import BadInput


def test_site_is_healthy_but_not_ready_before_any_tick(site):
    assert site.json("/healthz")["ticks"] == "not_started"
    assert site.get("/readyz").status_code == 503


def test_ticks_that_have_stopped_are_told_on_every_page_and_by_both_checks(direct_sandbox):
    direct_sandbox.tick()
    with Visitor(direct_sandbox, trader_interval=5) as site:
        direct_sandbox.clock.sleep(6 * 60)
        assert site.json("/readyz")["ticks"] == "running"
        assert "have stopped" not in site.read("/")

        direct_sandbox.clock.sleep(9 * 60)
        assert (site.get("/readyz").status_code, site.json("/healthz")["ticks"]) == (503, "stopped")
        assert all("Ticks have stopped The last ran on 14 Apr 2026, 12:01 EDT" in site.read(p) for p in TABS)
        assert "stakebook_ready 0.0" in site.get("/metrics").text

        direct_sandbox.tick()
        assert site.get("/readyz").status_code == 200


def test_tick_stamped_well_ahead_of_the_sites_clock_does_not_count_as_recent(site, direct_sandbox):
    direct_sandbox.tick()
    direct_sandbox.clock.sleep(-60)
    assert site.get("/readyz").status_code == 200
    direct_sandbox.clock.sleep(-3600)
    assert site.get("/readyz").status_code == 503


def test_ticks_that_keep_failing_are_not_ready(site, direct_sandbox):
    direct_sandbox.tick()
    direct_sandbox.mlb.inject(status(500), "GET", "/schedule", times=None)
    direct_sandbox.tick()
    assert site.get("/readyz").status_code == 200
    direct_sandbox.tick(minutes=15)
    assert site.get("/readyz").json()["ticks"] == "failing"
    assert "Ticks are failing" in site.read("/")


def test_database_that_fails_is_a_503_with_no_detail(site, traded):
    with traded.daemon.database.writing() as connection:
        connection.exec_driver_sql("DROP TABLE state")
    for path in ("/", "/healthz", "/api/stake", "/ledger.jsonl"):
        reply = site.get(path)
        assert (reply.status_code, "cannot be read" in reply.text, "state" in reply.text) == (
            503,
            True,
            False,
        )


def test_whole_site_loads_under_its_policy_and_holds_nothing_private(traded):
    traded.exchange.fund(SHARD, -990)
    traded.game(p=0.62)
    traded.exchange.place(
        traded.listed[-1].away, Side.YES, Decimal("0.01"), Decimal(1), client_id="stakebook-stranger"
    )
    traded.mlb.inject(status(500), "GET", "/schedule", times=None)
    report = traded.tick()
    with traded.daemon.database.reading() as connection:
        receipts = [key.partition(":")[2] for key in connection.scalars(sa.select(schema.receipts.c.key))]
    private = [
        *filter(None, receipts),
        "sandbox-key",
        "PRIVATE KEY",
        "stakebook.db",
        "hunter2",
        "stakebook-stranger",
    ]
    private += [failure.message for failure in report.failures] + report.warnings
    assert report.failures and REPORT.get(traded.daemon.database) == report

    with Visitor(traded, trader_alert_urls="json://127.0.0.1:9/hunter2") as site:
        assert "Real money is halted" in site.read("/")
        waiting, seen = {"/", "/healthz", "/metrics"}, set()
        while waiting:
            seen.add(path := waiting.pop())
            reply = site.get(path).raise_for_status()
            assert "default-src 'none'" in reply.headers["content-security-policy"]
            assert [secret for secret in private if secret in reply.text] == [], path
            if path.startswith("/charts/"):
                assert ElementTree.fromstring(reply.content).tag.endswith("svg")
            elif "html" in reply.headers["content-type"]:
                assert not any(tag in reply.text for tag in ("<script", "<form", "style="))
                assert all(link.startswith("/") for link in addresses(reply.text))
                waiting |= {link for link in addresses(reply.text) if "&" not in link} - seen - {"/almanac"}
    assert {"/ledger.jsonl", "/bets.csv", "/tax-2026.csv", "/api/status"} <= seen


def test_bad_and_huge_requests_are_refused_and_nothing_changes(site, traded):
    before = head(traded.daemon.database)
    for code, paths in {
        400: (
            *(
                "/bets?before=x",
                "/bets?before=-1",
                f"/bets?before={10**30}",
                "/bets?before=1.5",
                "/api/stake?limit=9",
            ),
            *("/bets?status=won", "/bets?status=open&status=open", "/bets?family=%00", "/bets/x", "/bets/0"),
            *(
                "/api/ledger?seq=nan",
                "/tax-1.csv",
                "/tax-x.csv",
                "/tax-null.csv",
                "/bets?before=NULL",
                "/ledger.jsonl?year=2026",
                "/slate/" + "x" * 500,
            ),
        ),
        404: (
            *(
                "/nothing",
                "/api/nothing",
                "/bets/1",
                "/bets/999999",
                "/?portfolio=mine",
                "/model?family=%27--",
            ),
            *("/ledger?seq=999999", "/slate/1", "/charts/chart-0.svg", "/charts/..%2Fsite.py"),
        ),
        414: ("/bets?family=" + "x" * 5000,),
    }.items():
        assert {path[:40]: site.get(path).status_code for path in paths} == {
            path[:40]: code for path in paths
        }
    for method in ("POST", "PUT", "PATCH", "DELETE"):
        assert {site.client.request(method, path).status_code for path in (*TABS, "/api/status")} == {405}
    assert site.get("/?utm_source=feed").status_code == site.client.head("/ledger.jsonl").status_code == 200
    assert "status" in site.get("/api/bets?status=won").json()["error"]
    assert head(traded.daemon.database) == before


def test_metrics_give_each_portfolio_apart(site, traded):
    families = {
        family.name: family.samples for family in text_string_to_metric_families(site.get("/metrics").text)
    }
    equity = {
        (each.labels["portfolio"], each.labels["mode"]): each.value
        for each in families["stakebook_equity_dollars"]
    }
    assert equity["strict", "live"] == float(traded.portfolio().equity)
    assert equity["shadow", "paper"] == float(traded.portfolio("paper/shadow").equity)
    assert families["stakebook_ledger_entries"][0].value == head(traded.daemon.database)[0]


def test_port_in_use_is_named(site, direct_sandbox):
    taken = Settings(port=httpx.URL(site.url).port)
    with (
        pytest.raises(BadInput, match=f"PORT={taken.port}"),
        serving(taken, direct_sandbox.daemon.database, None),
    ):
        pass


def test_queue_turns_away_all_but_200_of_a_crowd():
    async def crowd():
        queue = RequestQueue()
        return await asyncio.gather(*(queue.run(int) for _ in range(250)), return_exceptions=True)

    replies = asyncio.run(crowd())
    assert [reply.status for reply in replies if isinstance(reply, Refusal)] == [429] * 50


@pytest.mark.slow
def test_serve_needs_no_key_and_stops_cleanly(monkeypatch):
    monkeypatch.setenv("PORT", "0")
    with subprocess.Popen(
        [sys.executable, "-m", "trader", "serve"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[4]
            assert httpx.get(f"{url}/healthz", timeout=30).status_code == 200
        finally:
            server.send_signal(signal.SIGTERM)
    assert server.returncode == 0


@pytest.mark.slow
def test_demo_publishes_and_serves_pages_that_say_they_are_simulated(monkeypatch):
    monkeypatch.setenv("PORT", "0")
    command = [sys.executable, "-m", "trader", "demo", "--serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            index = next(line for line in demo.stdout if "pages: " in line).partition(": ")[2].strip()
            served = httpx.get(demo.stdout.readline().split()[4], timeout=60).text
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
    for page in (words(served), words(Path(index).read_text("utf-8"))):
        assert "Is this real money? No. Simulated" in page
        assert "have stopped" not in page
