"""The one way out to the network: timeouts, a deadline, size limits, retries and pacing."""

import socket
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple, TypeVar
from weakref import WeakSet

import httpx
import pydantic
import tenacity

from wire.clock import Clock
from wire.errors import Malformed, OutOfTime, Refused, Unreachable
from wire.limits import LONGEST_TEXT, check_values, drop_redirect_body, pieces

Params = Mapping[str, str | int | Sequence[str]]
Signer = Callable[[str, str], Mapping[str, str]]
"""Takes the method and the URL's path, and gives headers."""
Model = TypeVar("Model", bound=pydantic.BaseModel)

MEGABYTE = 2**20
TRANSIENT = frozenset({408, 429, 500, 502, 503, 504})
ATTEMPTS = 4


class Heard(NamedTuple):
    service: str
    path: str
    """Below the service's base URL, which may hold a secret."""
    params: Params
    status: int
    date: str
    body: bytes


class Network:
    """One connection pool and one deadline, shared by every service, for one request at a time."""

    def __init__(self, clock: Clock, transport: httpx.BaseTransport | None = None) -> None:
        self.clock = clock
        self.deadline: datetime | None = None
        self.stopping = False
        """Set on a signal to stop: from then on there is no time left."""
        self.on_reply: Callable[[Heard], None] | None = None
        """Is shown every whole reply, whatever its status."""
        self._transport = transport
        self._sockets: WeakSet[socket.socket] = WeakSet()
        self._late = False

    @cached_property
    def client(self) -> httpx.Client:
        # The User-Agent stays httpx's own: ESPN answers 403 to a bare product name, and to a browser's.
        return httpx.Client(
            transport=self._transport,
            headers={"Accept-Encoding": "gzip"},
            event_hooks={"response": [drop_redirect_body]},
        )

    def seconds_left(self) -> float:
        if self.stopping:
            return 0
        if self.deadline is None:
            return float("inf")
        return (self.deadline - self.clock.now()).total_seconds()

    def note_socket(self, event: str, about: Mapping[str, Any]) -> None:
        """For a request's `trace` extension, which is the only way to httpx's sockets."""
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            self._sockets.add(about["return_value"].get_extra_info("socket"))
            if self._late:
                self._hang_up()

    @contextmanager
    def hang_up_after(self, seconds: float) -> Iterator[None]:
        """httpx times each read, not the reply, so a server that drips bytes would never time out."""
        self._late = False
        timer = threading.Timer(seconds, self._hang_up)
        timer.daemon = True
        timer.start()
        try:
            yield
        except httpx.HTTPError:
            if not self._late:
                raise
        finally:
            timer.cancel()
            timer.join()  # Or it might hang up on the next request.
        # Even with no error: a reply of no stated length looks whole when it is cut short.
        if self._late:
            raise httpx.ReadTimeout("the reply is too slow")

    def close(self) -> None:
        if client := self.__dict__.pop("client", None):
            client.close()

    def _hang_up(self) -> None:
        self._late = True
        for each in self._sockets.copy():
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


@dataclass
class Pace:
    """A token bucket: `burst` calls at once, then `per_second`."""

    per_second: float
    burst: float = 1
    _owed: float = 0
    _last: datetime | None = None

    def wait(self, clock: Clock, cost: float = 1) -> None:
        now = clock.now()
        elapsed = max(0.0, (now - (self._last or now)).total_seconds())
        self._owed = max(0.0, self._owed - elapsed * self.per_second) + cost
        self._last = now
        if self._owed > self.burst:
            clock.sleep((self._owed - self.burst) / self.per_second)


@dataclass
class Service:
    """A remote API. `name` is what error messages call it; they never quote a URL's secrets."""

    network: Network
    name: str
    base_url: str
    pace: Pace | None = None
    sign: Signer | None = field(default=None, repr=False)
    max_bytes: int = 32 * MEGABYTE
    timeout: float = 15
    attempts: int = ATTEMPTS
    last_date: str = field(default="", init=False)
    """The Date header of the latest reply."""

    def get(self, path: str, params: Params | None = None) -> bytes:
        """Read a resource, backing off and trying again after a transient failure."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_transient),
            wait=tenacity.wait_exponential(multiplier=0.5),
            stop=self._gives_up,
            sleep=self.network.clock.sleep,
            reraise=True,
        )
        return retrying(self.send, "GET", path, params)

    def get_if_published(self, path: str) -> bytes | None:
        """None for a 404."""
        try:
            return self.get(path)
        except Refused as error:
            if error.status != 404:
                raise
            return None

    def read(self, model: type[Model], path: str, params: Params | None = None) -> Model:
        return self.parse(model, self.get(path, params), path)

    def parse(self, model: type[Model], body: bytes, path: str) -> Model:
        check_values(self.name, body)
        try:
            return model.model_validate_json(body)
        except pydantic.ValidationError as error:
            raise Malformed(f"{self.name} sent an unreadable reply to {path}: {fault(error)}") from None

    def send(self, method: str, path: str, params: Params | None = None, json: object = None) -> bytes:
        """Make one attempt. Only `OutOfTime` proves that nothing was sent."""
        if self.pace:
            self.pace.wait(self.network.clock)
        left = self.network.seconds_left()
        if left <= 0:
            raise OutOfTime(f"Ran out of time before asking {self.name}")
        url = httpx.URL(self.base_url.rstrip("/") + path if path else self.base_url)
        try:
            with (
                self.network.hang_up_after(min(4 * self.timeout, left)),
                self.network.client.stream(
                    method,
                    url,
                    params=params,
                    json=json,
                    headers=self.sign(method, url.path) if self.sign else None,
                    timeout=min(self.timeout, left),
                    follow_redirects=self.sign is None and method == "GET",
                    extensions={"trace": self.network.note_socket},
                ) as reply,
            ):
                self.last_date = reply.headers.get("Date", "")
                body = self._drain(reply)
        except httpx.HTTPError as error:
            cause = "timed out" if isinstance(error, httpx.TimeoutException) else "connection failed"
            raise Unreachable(f"Could not reach {self.name} at {url.netloc.decode()} ({cause})") from None
        if self.network.on_reply:
            self.network.on_reply(
                Heard(self.name, path, params or {}, reply.status_code, self.last_date, body)
            )
        if not reply.is_success:
            raise Refused(f"{self.name} answered HTTP {reply.status_code} to {path}", reply.status_code, body)
        return body

    def _gives_up(self, retry: tenacity.RetryCallState) -> bool:
        return retry.attempt_number >= self.attempts or self.network.seconds_left() <= retry.upcoming_sleep

    def _drain(self, reply: httpx.Response) -> bytes:
        body, declared = bytearray(), int(reply.headers.get("Content-Length", 0))
        for chunk in pieces(self.name, reply):
            body += chunk
            if max(declared, len(body)) > self.max_bytes:
                raise Malformed(f"{self.name} sent a reply over the limit of {self.max_bytes // MEGABYTE} MB")
            if self.network.stopping:
                raise httpx.ReadTimeout("the process is stopping")
        return bytes(body)


def fault(error: pydantic.ValidationError) -> str:
    """Name the first bad field, without quoting its value."""
    first = error.errors(include_input=False)[0]
    return f"{'.'.join(map(str, first['loc']))[:LONGEST_TEXT] or 'body'}: {first['msg']}"


def _or_none(value: object, read: pydantic.ValidatorFunctionWrapHandler) -> object:
    try:
        return read(value)
    except pydantic.ValidationError:
        return None


DISPENSABLE = pydantic.WrapValidator(_or_none)
"""Marks an optional field that is taken as absent if it cannot be read. Never a price that is traded on."""


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, Unreachable) or (isinstance(error, Refused) and error.status in TRANSIENT)
