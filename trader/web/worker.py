"""Does the site's work on one thread, and rests so that a tick in the same process is not starved."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from trader.web.query import Refusal

T = TypeVar("T")

_CREDIT, _LONGEST_REST = 0.1, 0.25
"""Seconds: the rest that an idle site may save up, and the most that one piece of work can cost."""
_MOST_WAITING = 200


class Worker:
    def __init__(self, share: float) -> None:
        """Python runs one thread at a time. `share` is the most of that time that visitors can take."""
        self._share = share
        self._thread = ThreadPoolExecutor(1, "site")
        self._turn = asyncio.Lock()
        self._waiting = 0
        self._rested_at = 0.0
        self._loop_time = 0.0

    async def run(self, work: Callable[[], T]) -> T:
        if self._waiting >= _MOST_WAITING:
            raise Refusal(429, "The site is busy. Try again in a moment.")
        self._waiting += 1
        try:
            async with self._turn:
                await asyncio.sleep(self._rested_at - time.monotonic())
                # Reading requests and sending replies, on the event loop's thread, is the site's work too.
                before, self._loop_time = self._loop_time, time.thread_time()
                overhead = max(0, self._loop_time - before)
                return await asyncio.wrap_future(self._thread.submit(self._timed, work, overhead))
        finally:
            self._waiting -= 1

    async def stream(self, pieces: Iterator[bytes]) -> AsyncIterator[bytes]:
        while piece := await self.run(lambda: next(pieces, b"")):
            yield piece

    def _timed(self, work: Callable[[], T], overhead: float) -> T:
        due, began = max(self._rested_at, time.monotonic() - _CREDIT), time.thread_time()
        try:
            return work()
        finally:
            due += (time.thread_time() - began + overhead) / self._share
            self._rested_at = min(due, time.monotonic() + _LONGEST_REST)
