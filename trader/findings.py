"""What a check finds, and running one so that no failure stops the others."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple

from db.database import DatabaseTrouble
from trader.logs import as_problem
from wire.errors import BadInput, OutOfTime, Problem, Unreachable
from wire.http import Network

PATIENCE = timedelta(seconds=20)

_NETWORK = "Check this machine's network, and any *_BASE_URL setting."
_CURES = {
    Unreachable.code: _NETWORK,
    OutOfTime.code: _NETWORK,
    DatabaseTrouble.code: "Check DATABASE_URL, that its server is up, and that its folder can be written to.",
    "turned_away": "That is a block on this host, and no setting lifts it. Move to another host or region, "
    "and run `trader doctor` there before you fund the account.",
}
"""By the problem's code."""


class Health(StrEnum):
    OK = "ok"
    OFF = "not checked"
    WARNING = "warning"
    FAILED = "FAILED"


Outcome = tuple[Health, str]
Check = Callable[[], Outcome]


class Finding(NamedTuple):
    check: str
    health: Health
    words: str
    bad_input: bool = False

    def __str__(self) -> str:
        return f"{self.check}: {self.health}. {self.words}"

    def about(self, subject: str) -> "Finding":
        """For a check that is made of several things, such as each sport."""
        return self._replace(words=f"{subject}: {self.words}")


def attempt(name: str, check: Check) -> Finding:
    try:
        return Finding(name, *check())
    except Exception as error:
        return failed(name, as_problem(error, name))


def failed(name: str, problem: Problem) -> Finding:
    words = f"{str(problem).rstrip('.')}." if not str(problem).endswith("?") else str(problem)
    if cure := _CURES.get(problem.code):
        words += f" {cure}"
    return Finding(name, Health.FAILED, words, isinstance(problem, BadInput))


@dataclass
class Timed:
    """Runs checks that use the network, each with a deadline of its own."""

    network: Network
    patience: timedelta = PATIENCE

    def attempt(self, name: str, check: Check) -> Finding:
        self.renew()
        try:
            return attempt(name, check)
        finally:
            self.network.deadline = None

    def renew(self) -> None:
        """For a check of many paced requests, before each."""
        self.network.deadline = self.network.clock.now() + self.patience


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"
