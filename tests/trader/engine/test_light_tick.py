import subprocess
import sys

from tests.sandbox import Sandbox
from wire.clock import SystemClock

HEAVY = {"alembic", "apprise", "matplotlib", "numpy", "pandas", "polars", "scipy", "starlette", "statsmodels"}


def test_tick_that_trades_on_a_migrated_database_imports_no_heavy_library():
    with Sandbox(clock=SystemClock()) as sandbox:
        sandbox.game(bid="0.43", ask="0.44")
        sandbox.daemon.database.close()
        command = [sys.executable, "-X", "importtime", "-m", "trader", "tick"]
        done = subprocess.run(command, env=sandbox.environment, capture_output=True, text=True, check=True)
        assert sandbox.exchange.orders
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlalchemy" in imported
    assert imported & HEAVY == set()
