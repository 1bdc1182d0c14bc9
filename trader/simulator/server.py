"""Serves simulated services, on loopback or in process.

An app that raises `httpx.TimeoutException` leaves the caller waiting, and one that raises any other
`httpx.TransportError` drops the connection. A reply with a `drip` extension has its body sent a byte
at a time, that many seconds apart; with `drip_headers` too, the whole of it.
"""

import socket
import socketserver
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any, Self, TypeAlias

import httpx

App: TypeAlias = Callable[[httpx.Request], httpx.Response]


class Router:
    """Hands each request, with its whole path, to the app mounted at the longest matching prefix."""

    def __init__(self, apps: Mapping[str, App]) -> None:
        self.apps = dict(apps)

    def __call__(self, request: httpx.Request) -> httpx.Response:
        path = request.url.path
        prefix = max((prefix for prefix in self.apps if path.startswith(prefix)), key=len, default=None)
        return httpx.Response(404) if prefix is None else self.apps[prefix](request)

    def transport(self) -> httpx.BaseTransport:
        """For calling the apps with no socket, under any host name."""
        return httpx.MockTransport(self)


class Server(socketserver.ThreadingTCPServer):
    """Listens on a free loopback port for the length of a `with` block."""

    request_queue_size = 128

    def __init__(self, app: App) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.app = app
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.stopping = threading.Event()
        self._connections: set[socket.socket] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self.shutdown()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # Callers are killed in mid-request on purpose.
        with suppress(ConnectionError):
            super().handle()

    def answer(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionResetError
        url = self.server.url + self.path
        try:
            reply = self.server.app(
                httpx.Request(self.command, url, headers=self.headers.items(), content=body)
            )
        except httpx.TransportError as error:
            if isinstance(error, httpx.TimeoutException):
                self.rfile.read()
            raise ConnectionResetError from None
        self._send(reply)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def _send(self, reply: httpx.Response) -> None:
        body = reply.read()
        lines = [f"HTTP/1.1 {reply.status_code} {reply.reason_phrase}", f"Content-Length: {len(body)}"]
        lines += [
            f"{name}: {value}"
            for name, value in reply.headers.items()
            if name not in ("content-length", "content-encoding", "transfer-encoding")
        ]
        whole = "\r\n".join([*lines, "", ""]).encode("latin-1") + body
        if "drip" not in reply.extensions:
            self.wfile.write(whole)
            return
        at_once = 0 if reply.extensions.get("drip_headers") else len(whole) - len(body)
        self.wfile.write(whole[:at_once])
        for byte in whole[at_once:]:
            self.wfile.write(bytes([byte]))
            if self.server.stopping.wait(reply.extensions["drip"]):
                break
