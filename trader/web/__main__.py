"""The site as `trader run` starts it.

It reads its settings from stdin, prints its address or why it has none, and serves until stdin closes.
"""

import os
import sys
from contextlib import closing

from db.database import Database
from trader.logs import configure_logs
from trader.settings import Settings
from trader.web.server import serving
from wire.clock import SystemClock
from wire.errors import BadInput, Problem

_NICENESS = 10
"""On a single core, a tick goes ahead of visitors."""

configure_logs()
settings = Settings.model_validate_json(sys.stdin.readline())
if sys.platform != "win32":
    os.nice(_NICENESS)
try:
    with (
        closing(Database(settings.database, create=False)) as database,
        serving(settings, database, SystemClock()) as address,
    ):
        print(address, flush=True)
        sys.stdin.read()
except Problem as problem:
    print(problem)
    sys.exit(2 if isinstance(problem, BadInput) else 1)
