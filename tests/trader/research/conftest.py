import re
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.trader.research import toy
from trader.baseball.archive import store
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


@pytest.fixture
def lines(trader, database):
    """Stores the games, each with these moneylines: the visitors' odds and the home club's."""

    def run(games, opening=(100, -100), close=(100, -100)):
        store(database, games)
        rows = [("date", "away", "home", "away_ml_open", "home_ml_open", "away_ml_close", "home_ml_close")]
        rows += [(g.matchup.day, g.matchup.away.club, g.matchup.home.club, *opening, *close) for g in games]
        table = "".join(",".join(map(str, row)) + "\n" for row in rows)
        assert trader("data import sportsbook lines.csv", lines=table).code == 0

    return run
