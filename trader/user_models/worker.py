"""The process that runs a user's code: one request on standard input, and one reply on standard output.

It imports no package of ours but `trader`, so the user's own `db` or `strategy` is theirs to import.
"""

import importlib.util
import inspect
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from trader.api import FinishedGame, Game, Model
from trader.user_models.file_watch import FileWatch
from trader.user_models.messages import Chances, Declared, Plugin, Reply, Request

_ROUNDING = 0.005
"""How far a chance moves when it is rounded to a cent."""


class _Misuse(Exception):
    """The model does not keep to the API."""


def _answer(request: Request) -> Reply:
    watch = FileWatch()
    module = _import(request.plugin)
    home = Path(module.__file__ or "").resolve().parent
    os.chdir(home)
    kinds = _classes(module, request.plugin)
    reply = Reply(models=[_declared(kind, request.plugin) for kind in kinds])
    if request.name is not None:
        kinds = [kind for kind in kinds if kind.name == request.name]
        model = _make(kinds[0], watch)
        if request.steps is None:
            reply.games = list(model.games())
            if model.games_file:
                reply.games_file = str(home / model.games_file)
                watch.note(reply.games_file)
        for game in request.steps or ():
            if isinstance(game, FinishedGame):
                model.learn(game)
            else:
                reply.forecasts.append(_chances(model.forecast(game), game))
    package = sys.modules[module.__name__.partition(".")[0]] if request.plugin.installed else module
    root = Path(next(iter(getattr(package, "__path__", [home])))).resolve()
    feeds = [name for kind in kinds for name in (*_listed(kind.feeds), kind.games_file) if name]
    reply.read = watch.reading(root, (str(home / name) for name in feeds))
    return reply


def _import(plugin: Plugin) -> ModuleType:
    if plugin.installed:
        return importlib.import_module(plugin.place.partition(":")[0])
    path = Path(plugin.place)
    os.chdir(path.parent)
    sys.path.insert(0, str(path.parent))
    name = f"{path.stem}_model" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise _Misuse("It is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _classes(module: ModuleType, plugin: Plugin) -> list[type[Model]]:
    """A class with no name of its own is a base for others. One that a file only imports is not its own."""
    named = plugin.place.partition(":")[2] if plugin.installed else ""
    found = [getattr(module, named)] if named else vars(module).values()
    return [
        kind
        for kind in dict.fromkeys(filter(inspect.isclass, found))
        if issubclass(kind, Model) and "name" in vars(kind)
        if plugin.installed or kind.__module__ == module.__name__
    ]


def _declared(kind: type[Model], plugin: Plugin) -> Declared:
    return Declared(plugin, kind.name, kind.series.upper(), str(kind.sport).lower())


def _make(kind: type[Model], watch: FileWatch) -> Model:
    if bool(kind.series) != bool(kind.games_file or kind.games is not Model.games):
        raise _Misuse(
            "A sport of your own needs `series`, and `games_file` or `games`. Baseball and football need none"
        )
    for name in _listed(kind.files):
        if not watch.note(name):
            raise _Misuse(f"`files` names {name}, which is not a file")
    return kind()


def _listed(names: Any) -> list[str]:
    return [os.fspath(name) for name in ([names] if isinstance(names, str | Path) else names)]


def _chances(said: object, game: Game) -> Chances | None:
    if said is None:
        return None
    chances: Mapping[str, Any] = said if isinstance(said, Mapping) else {game.home: said}
    if fault := _fault(chances, game):
        raise _Misuse(f"`forecast` gave {said!r:.80} for {game.away} at {game.home} on {game.day}. {fault}")
    whole = sum(map(float, chances.values())) if game.shipped_chances else 1
    return {outcome: float(chance) / whole for outcome, chance in chances.items()}


def _fault(chances: Mapping[str, Any], game: Game) -> str | None:
    """Where the shipped model lists every way that the game can end, a model must price just those."""
    if not all(map(_is_chance, chances.values())):
        return "A chance is a number from 0 to 1"
    total = sum(map(float, chances.values()))
    if not game.shipped_chances:
        if game.home not in chances:
            return f"It must have the chance of {game.home}"
        return "The chances add up to more than 1" if total > 1 + _ROUNDING else None
    if chances.keys() != game.shipped_chances.keys():
        return f"It must be a dict with just the keys {', '.join(map(repr, game.shipped_chances))}"
    if abs(total - 1) > _ROUNDING * len(chances):
        return f"The chances add up to {total:.3g}, and must add up to 1"
    return None


def _is_chance(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool) and 0 <= float(value) <= 1


def _plain(value: Any) -> object:
    """For the dates and numbers of pandas and NumPy."""
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise _Misuse(f"It gave a value of type {type(value).__name__}, which JSON does not have")


def _explain(error: BaseException) -> str:
    """With the last line of the user's code that it came through."""
    if isinstance(error, _Misuse):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if Path(frame.filename).parent == Path.cwd()]
    where = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error!s:.300}{where}"


def _end_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    threading.Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    request = msgspec.json.decode(sys.stdin.buffer.read(), type=Request)
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)  # What the model prints must not mix with the reply, or with a command's JSON.
        try:
            reply = msgspec.json.encode(_answer(request), enc_hook=_plain)
        except BaseException as error:
            if sys.stderr.isatty() and not isinstance(error, _Misuse):
                traceback.print_exc()
            reply = msgspec.json.encode(Reply(error=_explain(error)))
        replies.write(reply)
    os._exit(0)  # A thread that the model left running would hold up an ordinary exit.


if __name__ == "__main__":
    main()
