"""Runs a user's code in a process of its own, where it can raise, hang or exit and stop nothing else."""

import hashlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import msgspec

from strategy.modelfile import model_name
from strategy.source import source_fingerprint
from trader.api import Game
from trader.user_models.file_watch import stamp
from trader.user_models.games_file import read_games
from trader.user_models.messages import Chances, Declared, Plugin, Reading, Reply, Request
from wire.errors import BadInput, Problem

_WORKER = (sys.executable, "-P", "-B", "-u", "-m", "trader.user_models.worker")
_OUR_SETTINGS = ("TRADER_", "KALSHI_", "DATABASE_", "POSTGRES_PASSWORD", "PGPASSWORD")
"""Compose and Railway give the database's password under other names than DATABASE_URL too."""


class ModelFailed(Problem):
    code = "model_failed"


class ModelHung(ModelFailed):
    pass


class Runner:
    """Of one plug-in. It gathers the files that its runs have read."""

    def __init__(self, plugin: Plugin, seconds: float | None = None) -> None:
        self.plugin = plugin
        self.read = Reading()
        self._seconds = seconds

    def models(self) -> list[Declared]:
        return self._ask(Request(self.plugin)).models

    def games(self, name: str) -> list[Game]:
        reply = self._ask(Request(self.plugin, name))
        try:
            return [*reply.games, *(read_games(Path(reply.games_file)) if reply.games_file else ())]
        except BadInput as problem:
            raise ModelFailed(f"The model {name} failed. {problem}") from None

    def forecasts(self, name: str, steps: Sequence[Game]) -> list[Chances | None]:
        """One for each of the `steps` that is not finished."""
        return self._ask(Request(self.plugin, name, list(steps))).forecasts

    def fingerprint(self) -> str:
        """Of the source and the data that it has read, wherever they are kept."""
        try:
            source = source_fingerprint(*(Path(path).read_bytes() for path in self.read.sources))
            data = sorted(f"{Path(path).name}:{_checksum(path)}" for path in self.read.data)
        except (OSError, SyntaxError, ValueError, RecursionError) as error:
            raise ModelFailed(f"The plug-in {title(self.plugin)} cannot be fingerprinted: {error}") from None
        for path, seen in self.read.stamps.items():
            if stamp(path) != seen:
                raise ModelFailed(f"{Path(path).name} changed while a model was reading it.")
        return model_name(source, *data)

    def _ask(self, request: Request) -> Reply:
        subject = f"The model {request.name}" if request.name else f"The plug-in {title(self.plugin)}"
        try:
            status, answer = _run(msgspec.json.encode(request), self._seconds)
        except subprocess.TimeoutExpired:
            raise ModelHung(f"{subject} did not finish within {self._seconds:.3g} s.") from None
        if not answer:
            raise ModelFailed(f"{subject} ended its process, with status {status}.")
        try:
            reply = msgspec.json.decode(answer, type=Reply)
        except msgspec.DecodeError as error:
            raise ModelFailed(f"{subject} gave what the API does not allow. {error}.") from None
        if reply.error:
            raise ModelFailed(f"{subject} failed. {reply.error}.")
        self.read |= reply.read
        return reply


def title(plugin: Plugin) -> str:
    return plugin.place if plugin.installed else Path(plugin.place).name


def _checksum(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _run(request: bytes, seconds: float | None) -> tuple[int, bytes]:
    """Through files, since a pipe would stay open for as long as any process that the model started."""
    passed_on = {
        name: value for name, value in os.environ.items() if not name.upper().startswith(_OUR_SETTINGS)
    }
    with TemporaryFile() as asked, TemporaryFile() as answered:
        asked.write(request)
        asked.seek(0)
        worker = subprocess.Popen(
            _WORKER,
            stdin=asked,
            stdout=answered,
            env=passed_on | {"PYTHONHASHSEED": "0"},  # Or the order of a set would change a forecast.
            start_new_session=True,
        )
        try:
            status = worker.wait(seconds)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(worker.pid, signal.SIGKILL)
            worker.wait()
        answered.seek(0)
        return status, answered.read()
