"""The tax CSV and the site's curl lines, against trades and settlements that were captured from Kalshi."""

import csv
import io
import json
import re
import shlex
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from decimal import Decimal as D
from html import unescape

import httpx
import pytest
import yaml

from markets.contract import Side
from strategy.accounting import entries
from tests.conftest import absent
from tests.sandbox import Sandbox
from tests.trader.simulator.faults import rewrite
from tests.trader.web.visitor import Visitor
from trader.reporting.exports import tax_csv
from trader.settings import KALSHI_URLS
from trader.simulator.server import Server
from wire.clock import ManualClock


@pytest.fixture
def capture(shared):
    return lambda name: json.loads((shared / f"kalshi/captures/{name}.json").read_bytes())


def sandbox_at(moment):
    return Sandbox(clock=ManualClock(moment), over_http=False)


def list_game(sandbox, clubs, start, *terms, **more):
    hours = (start - sandbox.clock.now()).total_seconds() / 3600
    return sandbox.game(*terms, hours=hours + 0.001, clubs=clubs, **more)


def tax_rows(sandbox):
    return list(
        csv.DictReader(io.StringIO(b"".join(tax_csv(sandbox.daemon.database, 2026)).decode("utf-8-sig")))
    )


def test_tax_row_of_a_captured_purchase_and_sale_has_kalshis_own_totals(capture):
    sale, purchase = capture("trading/mlb_flat_after_close_fills")["fills"]
    (kalshis,) = capture("trading/mlb_flat_after_close_positions")["market_positions"]

    def as_captured(body):
        for fill in body["fills"]:
            fill |= (purchase if fill["outcome_side"] == "no" else sale) | {"order_id": fill["order_id"]}

    with sandbox_at(datetime.fromisoformat(purchase["created_time"])) as sandbox:
        sandbox.restart(trader_bankroll=20)
        sandbox.kalshi.inject(rewrite(as_captured), "GET", "/portfolio/fills", times=None)
        game = list_game(
            sandbox, ("NYY", "TB"), datetime(2026, 7, 8, 22, 40, tzinfo=UTC), 0.60, "0.02", "0.98"
        )
        sandbox.quote(game.away, "0.48", "0.52")
        sandbox.tick(minutes=0)
        sandbox.clock.time = datetime.fromisoformat(sale["created_time"])
        sandbox.exchange.place(game.away, Side.YES, D("0.52"), 1)
        sandbox.tick(minutes=10)
        row, total = tax_rows(sandbox)
    assert (row["ticker"], row["side"], row["closed_by"]) == (kalshis["ticker"], "no", "sale")
    assert row["settled"] == row["opened"] == "2026-07-05"  # It was the 6th in UTC.
    assert D(row["proceeds"]) - D(row["cost"]) == D(kalshis["realized_pnl_dollars"]) == -D(row["gross_loss"])
    assert D(row["fees"]) == D(kalshis["fees_paid_dollars"])
    assert 1000 + D(total["net"]) == D(capture("trading/mlb_flat_after_close_balance")["balance_dollars"])


def test_tax_rows_of_captured_settlements_have_their_results_and_eastern_dates(capture):
    markets = {market["ticker"]: market for market in capture("mlb/game_markets_settled")["markets"]}

    def as_captured(body):
        body["markets"] = [markets[m["ticker"]] if m["status"] == "finalized" else m for m in body["markets"]]

    with sandbox_at(datetime(2026, 8, 7, 16, tzinfo=UTC)) as sandbox:
        games = [
            list_game(sandbox, ("BAL", "TEX"), datetime(2026, 8, 8, 0, 15, tzinfo=UTC), 0.59),
            list_game(sandbox, ("HOU", "SD"), datetime(2026, 8, 8, 1, 40, tzinfo=UTC), 0.59),
        ]
        sandbox.tick()
        sandbox.kalshi.inject(rewrite(as_captured), "GET", "/markets", times=None)
        for game in games:
            sandbox.clock.time = datetime.fromisoformat(markets[game.home]["settlement_ts"])
            sandbox.finish(game, D(markets[game.home]["settlement_value_dollars"]))
        assert not sandbox.tick(hours=12).failures
        *rows, total = tax_rows(sandbox)
        assert D(total["net"]) == sandbox.exchange.cash() - 1000
    assert [(row["ticker"], row["settled"], D(row["proceeds"])) for row in rows] == [
        ("KXMLBGAME-26AUG072015BALTEX-TEX", "2026-08-07", 7),
        ("KXMLBGAME-26AUG072140HOUSD-SD", "2026-08-08", 0),
    ]


@pytest.mark.parametrize(("page", "line"), [("trades/page_with_cursor", 0), ("trades/page", 1)])
def test_curl_line_of_a_fill_finds_its_captured_trade_on_either_side_of_the_cutoff(
    shared, capture, page, line
):
    """Only the ticker is not the capture's, since Stakebook trades neither of those markets."""
    curl = shutil.which("curl") or absent("curl on PATH")
    spec = yaml.load((shared / "kalshi/openapi.yaml").read_bytes(), yaml.CSafeLoader)
    cutoff = datetime.fromisoformat(capture("exchange/historical_cutoff")["trades_created_ts"])
    trade = capture(page)["trades"][0]
    traded_at = datetime.fromisoformat(trade["created_time"])

    def kalshi(request):
        path, asked = request.url.path, request.url.params
        names = (each["$ref"].rpartition("/")[2] for each in spec["paths"][path]["get"]["parameters"])
        known = {each["name"]: each["schema"] for each in map(spec["components"]["parameters"].get, names)}
        is_valid = asked.keys() <= known.keys() and int(asked["limit"]) <= known["limit"]["maximum"]
        is_listed = (
            asked["ticker"] == game.home
            and int(asked["min_ts"]) < int(traded_at.timestamp()) < int(asked["max_ts"])
            and (traded_at < cutoff) == path.startswith("/historical")
        )
        return httpx.Response(200 if is_valid else 400, json={"trades": [trade] if is_listed else []})

    with (
        sandbox_at(traded_at - timedelta(minutes=1)) as sandbox,
        Visitor(sandbox) as site,
        Server(kalshi) as server,
    ):
        game = sandbox.game(0.59)
        sandbox.tick()
        (fill,) = sandbox.entries(entries.Fill, mode="live")
        found = []
        for command in re.findall(r"<pre>(curl .*?)</pre>", site.get(f"/bets/{fill.position}").text):
            _, address = shlex.split(unescape(command))
            assert address.startswith(KALSHI_URLS["prod"])
            local = server.url + address.removeprefix(KALSHI_URLS["prod"])
            found.append(json.loads(subprocess.check_output([curl, "-sf", local]))["trades"])
        assert trade["created_time"].replace("T", " ").replace("Z", " UTC") in site.read(
            f"/bets/{fill.position}"
        )
    assert KALSHI_URLS["prod"] in [each["url"] for each in spec["servers"]]
    assert (found.pop(line), found) == ([trade], [[]])
