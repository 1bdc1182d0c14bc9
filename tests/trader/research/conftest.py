import re
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.trader.research import toy
from trader.cli.main import main
from trader.plugins.registry import FAMILIES


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    def row(self, first):
        """The cells of the first table row that starts so."""
        return next(
            cells
            for line in self.out.splitlines()
            if (cells := re.split(r"\s{2,}", line.strip()))[0] == first
        )


@pytest.fixture
def trader(monkeypatch, capsys):
    """Runs a command line, with the toy families in place of the real ones. Files are given as name=text."""
    toys = {"winner": f"{toy.__name__}:Winner", "total": f"{toy.__name__}:Total"}
    monkeypatch.setitem(FAMILIES, "baseball", toys | {"futures": FAMILIES["baseball"]["futures"]})
    monkeypatch.setitem(FAMILIES, "football", {})
    monkeypatch.setattr("trader.cli.main.configure_logs", lambda: None)

    def run(line, **files):
        for name, text in files.items():
            Path(f"{name}.csv").write_text(text)
        monkeypatch.setattr("sys.argv", ["trader", *line.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Ran(stopped.value.code, *capsys.readouterr())

    return run
