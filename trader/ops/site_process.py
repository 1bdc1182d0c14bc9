"""Runs the public site beside the ticks, in a process that is given no key.

The site ends when its stdin closes, so it cannot outlive this process, however that ends.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from urllib.parse import urlsplit

import structlog
from pydantic import SecretStr

from trader.settings import Settings
from wire.errors import BadInput, Problem

log = structlog.get_logger()

_RESTART_SECONDS = 5
_STOP_SECONDS = 3


class SiteProcess:
    def __init__(self, settings: Settings) -> None:
        """Returns once the site listens."""
        self._settings = site_settings(settings)
        self._start()

    @property
    def pid(self) -> int:
        return self._process.pid

    def restart_if_ended(self) -> None:
        """A site that fails must not stop the ticks."""
        if self._process.poll() is None or time.monotonic() < self._started + _RESTART_SECONDS:
            return
        log.error("The site is not running, so it is being started", status=self._process.returncode)
        try:
            self.close()
            self._start()
        except (Problem, OSError) as error:
            log.error(str(error))
        else:
            log.info("The site is running again", site_pid=self.pid)

    def close(self) -> None:
        with self._process as process:
            with suppress(subprocess.TimeoutExpired, BrokenPipeError):
                assert process.stdin
                process.stdin.close()
                process.wait(_STOP_SECONDS)
            process.kill()

    def _start(self) -> None:
        self._started = time.monotonic()
        inherited = {
            name: text for name, text in os.environ.items() if name.lower() not in Settings.model_fields
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "trader.web"],
            env=inherited | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl-C is for this process, which then stops the site.
        )
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(self._settings), file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline().strip()
        if not reply.startswith("http://"):
            self.close()
            problem = BadInput if self._process.returncode == 2 else Problem
            raise problem(reply or "The site could not be started; see the log")
        self.address = reply
        # With PORT=0, a restart keeps the port that was chosen.
        self._settings["port"] = urlsplit(reply).port


def site_settings(settings: Settings) -> dict[str, object]:
    """No secret but the database's address. TRADER_LIVE is left out too, since it needs the key."""
    secrets = {name for name, value in settings if isinstance(value, SecretStr)}
    withheld = secrets | {"trader_heartbeat_url", "trader_live"}
    return settings.model_dump(mode="json", exclude=withheld) | {"database_url": settings.database}
