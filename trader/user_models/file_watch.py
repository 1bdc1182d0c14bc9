"""Notes which of the user's files a model reads, so that its fingerprint needs no list of them."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import trader
from trader.user_models.messages import Reading, Stamp

_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/System")


def stamp(path: str) -> Stamp | None:
    """None unless it is a file."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a folder that cannot be entered)
        return None
    status = Path(path).stat()
    return status.st_size, status.st_mtime_ns


class FileWatch:
    """It watches until the process ends, since Python cannot remove an audit hook."""

    def __init__(self) -> None:
        self._opened: dict[Path, Stamp] = {}
        sys.addaudithook(self._hear)

    def note(self, name: str) -> bool:
        """Whether there is such a file."""
        if found := stamp(name):
            self._opened.setdefault(Path(name).resolve(), found)
        return found is not None

    def reading(self, home: Path, feeds: Iterable[str]) -> Reading:
        """`home` is the model's folder. Its files count wherever it is, but not a Python kept inside it."""
        for module in list(sys.modules.values()):  # One that was loaded from bytecode was never opened.
            self.note(getattr(module, "__dict__", {}).get("__file__") or "")
        python = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
        others = {Path(folder).resolve() for folder in (*_SYSTEM, *python, *trader.__path__)}
        growing = {(home / name).resolve() for name in feeds}
        read = Reading()
        for path, seen in list(self._opened.items()):
            nearest = next((folder for folder in path.parents if folder == home or folder in others), home)
            if nearest != home or path.suffix == ".pyc" or not path.exists():
                continue
            if path.suffix == ".py":
                read.sources[str(path)] = seen
            elif growing.intersection((path, *path.parents)):
                read.feeds[str(path)] = seen
            else:
                read.data[str(path)] = seen
        return read

    def _hear(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(details[0], int) and not details[2] & (os.O_WRONLY | os.O_RDWR):
            self.note(os.fsdecode(details[0]))
