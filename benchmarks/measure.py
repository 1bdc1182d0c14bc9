"""How a whole process is timed, and how a finding is written down."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple

from trader.settings import Settings

ROOT = Path(__file__).parents[1]
TRADER = Path(sys.executable).with_name("trader")
NOWHERE = "http://127.0.0.1:9"
MEGABYTE = 2**20
PEAK_UNIT = MEGABYTE if sys.platform == "darwin" else 2**10
"""Units of `ru_maxrss` in a megabyte."""
ROUNDS = 3

Command = Sequence[str | Path]

# A child's peak memory starts at its parent's size, so a bare interpreter is its parent.
_STOPWATCH = """
import os, sys, time
began = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Row(NamedTuple):
    work: str
    measured: object
    target: str = ""
    met: bool | None = None


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float
    printed: str
    logged: str

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def typical(costs: Iterable[Cost]) -> Cost:
    seconds, cpu, megabytes, printed, logged = zip(*costs, strict=True)
    return Cost(median(seconds), median(cpu), median(megabytes), printed[-1], logged[-1])


def growth(work: str, large: object, time: float, memory: float) -> Row:
    """`large` is the cost of ten times the work, and the others are its ratios to the usual cost."""
    measured = f"{large}: {time:.1f} times the time, {memory:.1f} times the memory"
    return Row(work, measured, "10 times", max(time, memory) <= 10)


def resident_megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def sqlite(path: Path) -> str:
    return f"sqlite:///{path}"


def addresses(url: str) -> dict[str, str]:
    """Settings that send every request there."""
    return {name: url for name in Settings.model_fields if name.endswith("_base_url")}


@dataclass(frozen=True)
class Bench:
    folder: Path
    """Scratch space, shared by the sections of a run."""
    data: Path

    def environment(self, settings: Mapping[str, object]) -> dict[str, str]:
        """None of the user's own settings, so that no real key, database or service is touched."""
        given = addresses(NOWHERE) | {"database_url": sqlite(self.folder / "empty.db"), **settings}
        kept = {
            name: value for name, value in os.environ.items() if name.lower() not in Settings.model_fields
        }
        own = {name.upper(): str(value) for name, value in given.items()}
        # Without cached bytecode, a start-up's time would be the compiler's.
        kept.pop("PYTHONDONTWRITEBYTECODE", None)
        return kept | own | {"PYTHONPATH": str(ROOT), "no_proxy": "*"}

    def run(self, command: Command, out: Path | None = None, status: int = 0, **settings: object) -> Cost:
        """What it prints goes to `out`, if there is one."""
        printed = out or self.folder / "printed.txt"
        with printed.open("wb") as file:
            done = subprocess.run(
                [sys.executable, "-IS", "-c", _STOPWATCH, *command],
                cwd=self.folder,
                env=self.environment(settings),
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.PIPE,
                text=True,
            )
        logged, _, used = done.stderr.rstrip().rpartition("\n")
        text = "" if out else printed.read_text()
        if done.returncode != status:
            sys.exit(f"{' '.join(map(str, command))} exited {done.returncode}:\n{text}{logged}")
        seconds, cpu, peak = map(float, used.split())
        return Cost(seconds, cpu, peak / PEAK_UNIT, text, logged)

    def trader(self, line: str, *paths: Path, **options: object) -> Cost:
        return self.run([TRADER, *line.split(), *paths], **options)

    def module(self, name: str, *arguments: object) -> Cost:
        return self.run([sys.executable, "-m", name, *map(str, arguments)])
