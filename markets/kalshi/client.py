"""Kalshi's REST API: signing, pacing, paging and refusals."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from email.utils import parsedate_to_datetime
from typing import TypeVar

from markets.kalshi.refusals import Refusal, complaint
from markets.kalshi.replies import Balance, Keys, Page, Reply
from wire.errors import BadInput, Malformed, Refused
from wire.http import Network, Pace, Params, Service, Signer

R = TypeVar("R", bound=Reply)
P = TypeVar("P", bound=Page)

PRIVATE = ("/portfolio/", "/historical/orders", "/historical/fills", "/api_keys")
MAX_PAGES = 5000
TOKENS = {"POST": 10, "DELETE": 2}


class KalshiClient:
    """Paced to the Basic tier. Keep one for the life of the process, or the pacing forgets."""

    def __init__(self, network: Network, base_url: str, signer: Signer | None = None) -> None:
        def service(pace: Pace | None, sign: Signer | None) -> Service:
            return Service(network, "Kalshi", base_url, pace, sign)

        self.clock = network.clock
        self._has_key = signer is not None
        # The limit on unsigned calls is unpublished; 429s have been met at a few a second, kept up.
        self._unsigned = service(Pace(2, burst=40), None)
        self._reads = service(Pace(20, burst=60), signer)
        self._balance = service(Pace(1), signer)
        self._writes = service(None, signer)
        self._write_tokens = Pace(100, burst=100)

    def read(self, model: type[R], path: str, params: Params | None = None) -> R:
        if path.startswith(PRIVATE):
            self._need_key()
            service = self._balance if model is Balance else self._reads
            return self._ask(model, path, lambda: service.get(path, params))
        return self._ask(model, path, lambda: self._public(path, params))

    def write(self, model: type[R], method: str, path: str, params: Params | None, body: object) -> R:
        """One attempt, never repeated."""
        self._need_key()
        self._write_tokens.wait(self.clock, TOKENS[method])
        return self._ask(model, path, lambda: self._writes.send(method, path, params, body))

    def pages(self, model: type[P], path: str, params: Params) -> Iterator[P]:
        """Every page. A cursor that repeats ends a public listing, and fails one of the account's."""
        seen: set[str] = set()
        while len(seen) < MAX_PAGES:
            page = self.read(model, path, params)
            yield page
            if not page.cursor or (page.cursor in seen and not path.startswith(PRIVATE)):
                return
            if page.cursor in seen:
                break
            seen.add(page.cursor)
            params = {**params, "cursor": page.cursor}
        raise Malformed(f"Kalshi's pages of {path} never come to an end, so the list may be incomplete")

    def clock_skew(self) -> timedelta | None:
        """How far our clock is ahead of Kalshi's, to about a second. None if its reply has no date."""
        path = "/exchange/user_data_timestamp"
        self._ask(Reply, path, lambda: self._unsigned.get(path))
        try:
            return self.clock.now() - parsedate_to_datetime(self._unsigned.last_date)
        except (ValueError, TypeError):
            return None

    def may_trade(self, key_id: str) -> bool | None:
        """Whether the key's scopes allow orders. None if Kalshi does not list the key."""
        for key in self.read(Keys, "/api_keys").api_keys:
            if key.api_key_id == key_id:
                return not {"write", "write::trade"}.isdisjoint(key.scopes)
        return None

    def _public(self, path: str, params: Params | None) -> bytes:
        # Signed calls draw on the account's larger allowance, but a bad key must not cost us the prices.
        if self._has_key:
            try:
                return self._reads.get(path, params)
            except Refused as error:
                if error.status != 401:
                    raise
        return self._unsigned.get(path, params)

    def _ask(self, model: type[R], path: str, call: Callable[[], bytes]) -> R:
        try:
            body = call()
        except Refused as error:
            raise Refusal(path, error.status, error.body) from None
        try:
            return self._reads.parse(model, body, path)
        except Malformed:
            if complaint(body):
                raise Refusal(path, 200, body) from None
            raise

    def _need_key(self) -> None:
        if not self._has_key:
            raise BadInput(
                "The Kalshi account cannot be reached without a key; set KALSHI_API_KEY_ID,"
                " and KALSHI_PRIVATE_KEY or KALSHI_PRIVATE_KEY_PATH"
            )
