"""A loopback site that serves files, and the `trader` command pointed at it."""

import io
import zipfile
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

import httpx
import pytest

from trader.cli.main import main
from trader.simulator.server import Server


class Ran(NamedTuple):
    code: int
    said: str


def trader(*arguments):
    said = io.StringIO()
    with (
        mock.patch("sys.argv", ["trader", *map(str, arguments)]),
        mock.patch("trader.cli.main.configure_logs"),
        redirect_stdout(said),
        redirect_stderr(said),
        pytest.raises(SystemExit) as stopped,
    ):
        main()
    return Ran(stopped.value.code, said.getvalue())


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return packed.getvalue()


class Publisher(ExitStack):
    """It stands for every publisher of files, and for an MLB that lists no game."""

    def __init__(self, monkeypatch):
        super().__init__()
        self.files = {}
        url = self.enter_context(Server(self._serve)).url
        for site in ("RETROSHEET", "REGISTER", "MLB", "FOOTBALL_DATA", "INTERNATIONALS"):
            monkeypatch.setenv(f"{site}_BASE_URL", url)

    def _serve(self, request):
        path = request.url.path
        if path in self.files:
            return httpx.Response(200, content=self.files[path])
        if "/people-" in path:
            return httpx.Response(200, text="key_retro,key_mlbam,birth_year\n")
        return httpx.Response(200, json={"dates": []}) if path.endswith("/schedule") else httpx.Response(404)
