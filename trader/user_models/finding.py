"""Finds the plug-ins, and loads the models that they declare."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from trader.api import Game
from trader.user_models.messages import Chances, Declared, Plugin, Reading
from trader.user_models.running import ModelFailed, Runner
from wire.errors import BadInput, Problem
from wire.paths import user_path

ENTRY_POINTS = "stakebook.models"

_IMPORTS_API = re.compile(rb"(from|import)\s+trader(\.api|\s+import\s+api)\b")
_PATIENCE = 60
"""Seconds that research waits for a plug-in to be imported."""


@dataclass(frozen=True)
class Loaded:
    """A model that has been made once, which shows the files that it rests on."""

    declared: Declared
    games: Sequence[Game]
    read: Reading
    fingerprint: str
    consulted: set[str] = field(default_factory=set)
    """The names of the data files that it has read for its forecasts, and not just in `games`."""

    def forecasts(self, steps: Sequence[Game], seconds: float | None = None) -> list[Chances | None]:
        """It learns each of the `steps` that is finished, and forecasts each other one."""
        name, runner = self.declared.name, Runner(self.declared.plugin, seconds)
        forecasts = runner.forecasts(name, steps)
        for path, seen in (runner.read.sources | runner.read.data).items():
            if path not in self.read.stamps:
                raise ModelFailed(
                    f"The model {name} read {Path(path).name} too late for its fingerprint. "
                    "Read it in `__init__`, or name it in `files` or `feeds`."
                )
            if seen != self.read.stamps[path]:
                raise ModelFailed(f"{Path(path).name} changed while the model {name} was running.")
        self.consulted.update(Path(path).name for path in runner.read.data | runner.read.feeds)
        return forecasts


def load(declared: Declared, seconds: float | None = None) -> Loaded:
    runner = Runner(declared.plugin, seconds)
    games = runner.games(declared.name)
    return Loaded(declared, games, runner.read, runner.fingerprint())


def plugins(setting: str) -> list[Plugin | Problem]:
    """Those of TRADER_PLUGINS, then the installed ones. A path that names none gives a problem."""
    found: list[Plugin | Problem] = []
    for name in filter(None, map(str.strip, re.split(r"[,\n]", setting))):
        try:
            found += [Plugin(str(path.resolve())) for path in _files(user_path(name))]
        except OSError as error:
            found.append(BadInput(f"TRADER_PLUGINS: {error.filename} cannot be read: {error.strerror}."))
        except BadInput as problem:
            found.append(problem)
    return list(dict.fromkeys([*found, *_installed()]))


def find(name: str, setting: str) -> Declared | None:
    """For research. Another plug-in's fault is told only if it may be hiding this model."""
    found, problems = list[Declared](), list[Problem]()
    for plugin in plugins(setting):
        try:
            if isinstance(plugin, Problem):
                raise plugin
            found += [each for each in Runner(plugin, _PATIENCE).models() if each.name == name]
        except Problem as problem:
            problems.append(problem)
    if len(found) > 1:
        places = " and ".join(each.plugin.place for each in found)
        raise BadInput(f"Two models are named {name}, in {places}. Rename one.")
    if problems and not found:
        raise BadInput(" ".join([f"No model named {name!r} was loaded.", *map(str, problems)]))
    return found[0] if found else None


def _files(path: Path) -> Iterator[Path]:
    """A folder's other Python files may be scripts, which must not be run."""
    if not path.is_dir():
        path.stat()
        yield path
        return
    files = [file for file in sorted(path.glob("[!._]*.py")) if _IMPORTS_API.search(file.read_bytes())]
    if not files:
        raise BadInput(f"TRADER_PLUGINS: no Python file in {path} imports trader.api.")
    yield from files


@cache
def _installed() -> list[Plugin]:
    return [
        Plugin(f"{point.module}:{point.attr or ''}".rstrip(":"), installed=True)
        for point in entry_points(group=ENTRY_POINTS)
    ]
