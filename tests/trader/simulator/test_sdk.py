"""Kalshi's own SDK against the simulator, so that the simulator is not only our reading of the spec."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.conftest import absent
from tests.markets.kalshi.sandbox import AWAY, EVENT, HOME, SERIES, KalshiSandbox
from trader.simulator.exchange import PREFIX
from trader.simulator.server import Server
from wire.clock import SystemClock

SCRIPT = Path(__file__).parent / "sdk/trade.py"


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["ed25519", "rsa"])
def test_kalshis_sdk_lists_places_reads_and_cancels(kind):
    python = os.environ.get("TEST_KALSHI_SDK_PYTHON")
    if not python:
        absent("TEST_KALSHI_SDK_PYTHON, an interpreter that has sdk/requirements.txt installed")
    exchange = KalshiSandbox().exchange
    exchange.clock = SystemClock()
    pem = exchange.keys.issue("sdk", rsa.generate_private_key(65537, 2048) if kind == "rsa" else None)
    with Server(exchange) as server:
        given = json.dumps({"url": server.url + PREFIX, "key_id": "sdk", "pem": pem, "series": SERIES})
        seen = subprocess.check_output([python, SCRIPT], input=given, text=True, timeout=90)
    assert json.loads(seen) == {
        "markets": [HOME, AWAY],
        "events": [EVENT],
        "yes_bids": [["0.4800", "100.00"]],
        "created": ["100.00", "30.00"],
        "resting": ["resting", "no", "0.5200"],
        "cancelled": "30.00",
        "orders": ["canceled"],
        "fees": ["1.747200"],
        "positions": ["-100.00"],
        "balance": "946.2528",
    }
    assert exchange.positions == {HOME: -100}
