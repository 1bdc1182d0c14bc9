"""How models are run in a tick. An answer is reused while nothing changes, so most ticks start no process."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

import msgspec

from db.database import Database
from db.state import Document
from trader.settings import Settings
from trader.user_models.file_watch import stamp
from trader.user_models.messages import Plugin, Stamp
from trader.user_models.running import ModelHung
from wire.clock import is_recent
from wire.errors import OutOfTime
from wire.http import Network

T = TypeVar("T")

SHARE_OF_DEADLINE = 1 / 8
"""For one run of a model."""
REUSED_FOR = timedelta(minutes=5)
"""A model may also read what we cannot watch, such as the network."""


class _Run(msgspec.Struct):
    at: datetime
    inputs: str
    stamps: dict[str, Stamp | None]
    answer: msgspec.Raw = msgspec.Raw(b"null")
    hung: str = ""
    """Waiting for it again in every tick would hold up the other families. Other faults are retried."""


@dataclass(frozen=True)
class Context:
    settings: Settings
    network: Network
    database: Database
    remember: bool
    """Whether answers are kept for the next ticks."""

    def seconds(self) -> float:
        """For the next run. However many models hang, some of the tick's time is left."""
        if (left := self.network.seconds_left()) <= 0:
            raise OutOfTime("Ran out of time before running the plug-ins")
        return min(SHARE_OF_DEADLINE * self.settings.trader_deadline, left / 3)

    def answer(
        self,
        plugin: Plugin,
        question: str,
        kind: type[T],
        run: Callable[[], tuple[T, dict[str, Stamp]]],
        inputs: str = "",
    ) -> T:
        """`run` gives an answer and the files that it read. Other `inputs` call for a new answer."""
        stored, now = Document(f"plugins/{question}", _Run), self.network.clock.now()
        inputs = f"{plugin.place} {inputs}"
        last = stored.get(self.database)
        if not (last and last.inputs == inputs and is_recent(last.at, now, REUSED_FOR) and _unchanged(last)):
            last = _Run(now, inputs, {plugin.place: stamp(plugin.place)})
            try:
                answer, stamps = run()
                last.answer = msgspec.Raw(msgspec.json.encode(answer))
                last.stamps |= stamps
            except ModelHung as hung:
                last.hung = str(hung)
            if self.remember:
                stored.put(self.database, last)
        if last.hung:
            raise ModelHung(last.hung)
        return msgspec.json.decode(last.answer, type=kind)


def _unchanged(run: _Run) -> bool:
    return all(stamp(path) == seen for path, seen in run.stamps.items())
