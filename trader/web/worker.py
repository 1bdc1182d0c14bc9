"""Does the site's work on one thread, and rests so that a tick in the same process is not starved."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from trader.web.query import Refusal

T = TypeVar("T")

_SHARE = 0.2
"""Python runs one thread at a time. While a tick runs, visitors may take this much of that time."""
_CREDIT, _LONGEST_REST = 0.05, 0.25
"""Seconds: the rest that an idle site may save up, and the most that one piece of work can cost."""
_MOST_WAITING = 200


class Worker:
    def __init__(self, ticking: Callable[[], bool]) -> None:
        self._ticking = ticking
        self._thread = ThreadPoolExecutor(1, "site")
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._rested_at = 0.0
        self._loop_time = 0.0

    async def run(self, work: Callable[[], T]) -> T:
        if self._waiting >= _MOST_WAITING:
            raise Refusal(429, "The site is busy. Try again in a moment.")
        return await self._in_turn(work)

    async def stream(self, pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
        """A download that has begun is never turned away."""
        while piece := await self._in_turn(lambda: next(pieces, b"")):
            yield piece

    async def _in_turn(self, work: Callable[[], T]) -> T:
        self._waiting += 1
        try:
            async with self._turn:
                if self._ticking():
                    await asyncio.sleep(self._rested_at - time.monotonic())
                # Reading requests and sending replies, on the event loop's thread, is the site's work too.
                before, self._loop_time = self._loop_time, time.thread_time()
                overhead = max(0, self._loop_time - before)
                return await asyncio.wrap_future(self._thread.submit(self._timed, work, overhead))
        finally:
            self._waiting -= 1

    def _timed(self, work: Callable[[], T], overhead: float) -> T:
        """By the wall and not by CPU time, since on a busy machine the interpreter is held for longer."""
        due, began = max(self._rested_at, time.monotonic() - _CREDIT), time.perf_counter()
        try:
            return work()
        finally:
            due += (time.perf_counter() - began + overhead) / _SHARE
            self._rested_at = min(due, time.monotonic() + _LONGEST_REST)
