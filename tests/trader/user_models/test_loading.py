import os
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from tests.trader.user_models.written import plugin
from trader.api import Game
from trader.user_models import finding
from trader.user_models.finding import find, load, plugins
from trader.user_models.messages import Declared, Plugin
from trader.user_models.running import ModelFailed, ModelHung
from wire.errors import BadInput

GAME = Game(day=date(2026, 4, 14), away="BOS", home="NYY")
READS = "def __init__(self):\n    self.p = float(open('weights.txt').read())"


def loaded(path):
    return load(Declared(Plugin(str(path)), "mine", ""))


def test_fingerprint_follows_code_imports_and_data_but_not_comments_feeds_or_the_folder():
    files = {"weights.txt": "0.6", "results.csv": "a", "sums.py": "X = 1", "raw.db": "a", "unread.txt": "a"}
    body = f"feeds = ['results.csv']\nfiles = ['raw.db']\n{READS}; open('results.csv')"

    def fingerprint(folder="a", forecast="return self.p", **changes):
        path = plugin(forecast, top="import sums", body=body, file=f"{folder}/mine.py")
        for name, text in files.items():
            (path.parent / name).write_text(changes.get(name.partition(".")[0], text))
        return loaded(path).fingerprint

    same = fingerprint("b", "return self.p  # as fitted", results="a,b", unread="b")
    changed = [{}, {"forecast": "return 0.5"}, {"weights": "0.7"}, {"sums": "X = 2"}, {"raw": "b"}]
    fingerprints = [fingerprint(**each) for each in changed]
    assert fingerprints[0] == same
    assert len(set(fingerprints)) == len(changed)


def test_file_first_read_in_a_forecast_is_refused_since_the_fingerprint_lacks_it():
    Path("weights.txt").write_text("0.6")
    with pytest.raises(ModelFailed, match=r"read weights\.txt too late"):
        loaded(plugin("return float(open('weights.txt').read())")).forecasts([GAME])


def test_data_changed_after_the_fingerprint_was_taken_gives_no_forecast():
    Path("weights.txt").write_text("0.6")
    model = loaded(plugin("return self.p", body=READS))
    Path("weights.txt").write_text("0.75")
    with pytest.raises(ModelFailed, match=r"weights\.txt changed"):
        model.forecasts([GAME])


@pytest.mark.parametrize(
    ("forecast", "words"),
    [
        ("return 1 / 0", r"ZeroDivisionError: division by zero \(mine.py, line 7\)"),
        ("raise SystemExit(0)", "SystemExit"),
        ("import os; os._exit(3)", "ended its process, with status 3"),
        ("return float('nan')", "gave nan for BOS at NYY on 2026-04-14"),
        ("return 57", "from 0 to 1"),
        ("return True", "from 0 to 1"),
        ("return {'NYY': 0.6, 'stake': 100}", "from 0 to 1"),
        ("return {'BOS': 0.4}", "must have the chance of NYY"),
        ("return {'NYY': 0.6, 'BOS': 0.6}", "more than 1"),
    ],
)
def test_model_that_raises_exits_or_gives_nonsense_fails_with_the_cause(forecast, words):
    model = finding.Loaded(Declared(Plugin(str(plugin(forecast))), "mine", ""), (), finding.Reading(), "")
    with pytest.raises(ModelFailed, match=words):
        model.forecasts([GAME])


@pytest.mark.slow
def test_model_that_hangs_is_killed():
    top = "import os, time\nopen('pid', 'w').write(str(os.getpid()))\ntime.sleep(600)"
    with pytest.raises(ModelHung, match="did not finish within 3 s"):
        load(Declared(Plugin(str(plugin(top=top))), "mine", ""), 3)
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


def test_model_may_print_and_import_its_own_db_and_is_given_no_key(monkeypatch):
    secrets = {"KALSHI_API_KEY_ID", "DATABASE_URL", "DATABASE_PUBLIC_URL", "POSTGRES_PASSWORD", "PGPASSWORD"}
    for name in secrets:
        monkeypatch.setenv(name, "secret")
    Path("db.py").write_text("CHANCE = 0.61")
    forecast = f"print('{{'); assert {secrets}.isdisjoint(os.environ); return db.CHANCE"
    path = plugin(forecast, top="import db, os", file="strategy.py")
    assert loaded(path).forecasts([GAME]) == [{"NYY": 0.61}]


@pytest.mark.slow
def test_users_files_in_the_working_folder_do_not_hide_our_packages():
    for name in ("db", "strategy", "markets", "sports", "wire", "almanac"):
        Path(f"{name}.py").write_text("raise SystemExit('the wrong one')")
    ran = subprocess.run([sys.executable, "-m", "trader", "model", "card", "winner"], capture_output=True)
    assert ran.stdout.startswith(b"# Winner"), ran.stderr


def test_folder_gives_only_files_that_import_the_api_and_a_bad_path_spoils_no_other():
    path = plugin(file="models/mine.py")
    Path("models/download.py").write_text("raise SystemExit")
    missing, found = plugins("gone.py, models, models/mine.py")
    assert found == Plugin(str(path.resolve()))
    assert "gone.py cannot be read" in str(missing)


def test_research_refuses_a_name_that_two_models_have():
    with pytest.raises(BadInput, match="Two models are named mine"):
        find("mine", f"{plugin()},{plugin(file='copy.py')}")


def test_installed_package_registers_by_entry_point_and_its_data_is_fingerprinted(monkeypatch, tmp_path):
    plugin("return self.p", body=READS, file="theirs/__init__.py")
    Path("theirs/weights.txt").write_text("0.6")
    Path("theirs-1.0.dist-info").mkdir()
    Path("theirs-1.0.dist-info/METADATA").write_text("Name: theirs\nVersion: 1.0\n")
    Path("theirs-1.0.dist-info/entry_points.txt").write_text("[stakebook.models]\nmine = theirs:Mine\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(finding, "_installed", finding._installed.__wrapped__)
    model = load(find("mine", ""))
    assert model.forecasts([GAME]) == [{"NYY": 0.6}]
    assert [Path(path).name for path in model.read.stamps] == ["__init__.py", "weights.txt"]
