import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from db.database import Database
from db.ledger import read_entries, verify_stored
from strategy.accounting.entries import Cancellation, Fill, Intent, Mode, Settlement
from trader.simulator.demo import DATABASE, FOLDER, new_database
from wire.errors import BadInput

FAMILIES = {"winner", "total", "spread", "strikeouts", "futures"}
SERIES = {"KXMLBGAME", "KXMLBTOTAL", "KXMLBSPREAD", "KXMLBKS"}


@pytest.mark.slow
def test_demo_trades_a_season_whatever_the_settings_and_leaves_a_sound_ledger():
    theirs = {"TRADER_HALT": "true", "TRADER_TYPO": "1", "no_proxy": ""}
    command = [sys.executable, "-m", "trader", "demo"]
    run = subprocess.run(command, env=os.environ | theirs, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    for word in ("simulated", " placed ", " cancelled ", " filled ", " settled ", "Ledger verified"):
        assert word in run.stdout
    assert list(Path().iterdir()) == [FOLDER]
    with closing(Database(f"sqlite:///{DATABASE}")) as database:
        audit = verify_stored(database)
        events = list(read_entries(database, Intent, Cancellation, Fill, Settlement))
    assert audit.hash in run.stdout
    assert {entry.mode for entry in events} == {Mode.SIMULATED}
    assert {entry.family for entry in events if isinstance(entry, Intent)} == FAMILIES
    assert {entry.ticker.split("-")[0] for entry in events if isinstance(entry, Settlement)} == SERIES


def test_each_run_replaces_only_the_demos_own_database_and_only_when_finished():
    FOLDER.mkdir()
    (FOLDER / "mine.db").write_text("mine")
    for text in ("first", "second"):
        with new_database() as path:
            path.write_text(text)
    with pytest.raises(KeyboardInterrupt), new_database():
        raise KeyboardInterrupt
    assert (DATABASE.read_text(), (FOLDER / "mine.db").read_text()) == ("second", "mine")
    assert len(list(FOLDER.iterdir())) == 3


@pytest.mark.parametrize("obstacle", [DATABASE, FOLDER])
def test_file_of_the_users_in_the_way_is_left_alone(obstacle):
    obstacle.parent.mkdir(exist_ok=True)
    obstacle.write_text("mine")
    with pytest.raises(BadInput, match="another folder"), new_database():
        pass
    assert obstacle.read_text() == "mine"
