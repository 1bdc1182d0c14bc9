"""Makes any simulated service misbehave, by rule or by seeded chance."""

import json
import random
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeAlias

import httpx

from trader.simulator.server import App

Fault: TypeAlias = Callable[[App, httpx.Request], httpx.Response]
"""Answers in the app's place, and may call it."""


def lost_request(app: App, request: httpx.Request) -> httpx.Response:
    raise httpx.ReadError("the request was lost")


def lost_reply(app: App, request: httpx.Request) -> httpx.Response:
    app(request)
    raise httpx.ReadError("the reply was lost")


def hang(*, after_work: bool = False) -> Fault:
    """Never answer. In process, that is a timeout at once."""

    def fault(app: App, request: httpx.Request) -> httpx.Response:
        if after_work:
            app(request)
        raise httpx.ReadTimeout("no answer")

    return fault


def late_create(minutes: float) -> Fault:
    """For the exchange: the create is answered with a 504, and reaches the book that much later."""

    def fault(exchange: Any, request: httpx.Request) -> httpx.Response:
        exchange.delay(request, timedelta(minutes=minutes))
        return httpx.Response(504)

    return fault


def drip(seconds: float = 0.1, *, headers: bool = False) -> Fault:
    """Send the true reply a byte at a time. In process, it has no effect."""

    def fault(app: App, request: httpx.Request) -> httpx.Response:
        reply = app(request)
        if headers:
            reply.headers.update({"Date": "dripped", "Padding": "x" * 2000})
        reply.extensions |= {"drip": seconds, "drip_headers": headers}
        return reply

    return fault


def status(code: int, body: object = b"", *, after_work: bool = False) -> Fault:
    """Answer with this status, and with `body`: bytes as they are, anything else as JSON."""

    def fault(app: App, request: httpx.Request) -> httpx.Response:
        if after_work:
            app(request)
        return (
            httpx.Response(code, content=body) if isinstance(body, bytes) else httpx.Response(code, json=body)
        )

    return fault


def rewrite(edit: Callable[[Any], object]) -> Fault:
    """Let `edit` change the true reply's JSON in place."""

    def fault(app: App, request: httpx.Request) -> httpx.Response:
        reply = app(request)
        body = reply.json()
        edit(body)
        return httpx.Response(reply.status_code, content=json.dumps(body))

    return fault


@dataclass
class Rule:
    fault: Fault
    method: str
    path: str
    times: int | None
    skip: int
    chance: float
    hits: int = 0


class Faulty:
    """An app with faults. The first rule that fires decides a request's fate."""

    def __init__(self, app: App, seed: int = 0) -> None:
        self.app = app
        self.rules: list[Rule] = []
        self.hook: Fault | None = None
        """Called around every request, outside the rules."""
        self._random = random.Random(seed)
        self._lock = threading.Lock()

    def inject(
        self,
        fault: Fault,
        method: str = "",
        path: str = "",
        *,
        times: int | None = 1,
        skip: int = 0,
        chance: float = 1,
    ) -> Rule:
        """Of the requests whose path contains `path`, spare `skip`, then hit `times` (None: no limit)."""
        self.rules.append(Rule(fault, method, path, times, skip, chance))
        return self.rules[-1]

    def heal(self) -> None:
        self.rules.clear()

    def __call__(self, request: httpx.Request) -> httpx.Response:
        return self.hook(self._answer, request) if self.hook else self._answer(request)

    def _answer(self, request: httpx.Request) -> httpx.Response:
        with self._lock:
            rule = self._firing(request.method, request.url.path)
        return rule.fault(self.app, request) if rule else self.app(request)

    def _firing(self, method: str, path: str) -> Rule | None:
        for rule in self.rules:
            if rule.method not in ("", method) or rule.path not in path or rule.hits == rule.times:
                continue
            if rule.skip:
                rule.skip -= 1
            elif self._random.random() < rule.chance:
                rule.hits += 1
                return rule
        return None
