"""Kalshi's REST API: signing, pacing, paging and refusals."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import TypeVar

from markets.kalshi.attestation import has_lapsed
from markets.kalshi.refusals import Cause, Refusal, error_text
from markets.kalshi.replies import Balance, Keys, Page, Reply
from wire.errors import BadInput, Malformed, Problem, Refused
from wire.http import Network, Pace, Params, Service, Signer

R = TypeVar("R", bound=Reply)
P = TypeVar("P", bound=Page)

PRIVATE = ("/portfolio/", "/historical/orders", "/historical/fills", "/api_keys")
TOKENS = {"POST": 10, "DELETE": 2}
KEY_FAULTS = (Cause.BAD_KEY, Cause.CLOCK_SKEW, Cause.NO_PERMISSION, Cause.LOCKED_KEY)


class KalshiClient:
    """Paced to the Basic tier. Keep one for the life of the process, or the pacing forgets."""

    def __init__(self, network: Network, base_url: str, signer: Signer | None = None) -> None:
        def service(pace: Pace | None, sign: Signer | None) -> Service:
            return Service(network, "Kalshi", base_url, pace, sign)

        self.clock = network.clock
        self.locked = False
        """Whether the key has turned out to be locked to a numbered subaccount."""
        self._signer = signer
        # The limit on unsigned calls is unpublished; 429s have been met at a few a second, kept up.
        self._unsigned = service(Pace(2, burst=40), None)
        self._reads = service(Pace(20, burst=60), signer)
        self._balance = service(Pace(1), signer)
        self._writes = service(None, signer)
        self._write_tokens = Pace(100, burst=100)

    def read(self, model: type[R], path: str, params: Params | None = None) -> R:
        if path.startswith(PRIVATE):
            self._need_key()
            return self._private(model, path, params or {})
        return self._public(model, path, params)

    def write(self, model: type[R], method: str, path: str, params: Params | None, body: object) -> R:
        """One attempt, never repeated."""
        self._need_key()
        self._write_tokens.wait(self.clock, TOKENS[method])
        try:
            return self._ask(model, path, lambda: self._writes.send(method, path, params, body))
        except Refusal as refusal:
            # Kalshi words a lapsed attestation as it does any other block on a location.
            blocked = method == "POST" and refusal.cause is Cause.REGION_BLOCK
            if blocked and has_lapsed(self.attested_until(), self.clock.now()):
                raise Refusal(path, refusal.status, refusal.body, Cause.ATTESTATION_LAPSED) from None
            raise

    def pages(self, model: type[P], path: str, params: Params) -> Iterator[P]:
        """Every page. A cursor that repeats ends a public listing, and fails one of the account's."""
        seen: set[str] = set()
        while len(seen) < model.most_pages:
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

    def keys(self) -> Keys:
        """Kalshi's docs say that a key which is locked to a subaccount may be refused this."""
        return self.read(Keys, "/api_keys")

    def attested_until(self) -> datetime | None:
        """None if the account has never attested its location, or Kalshi does not say."""
        with suppress(Problem):
            return self.keys().attested_until
        return None

    def _private(self, model: type[R], path: str, params: Params) -> R:
        """A locked key may not name another subaccount. If it names none, it gets its own."""
        service = self._balance if model is Balance else self._reads
        query = {name: value for name, value in params.items() if not (self.locked and name == "subaccount")}
        try:
            return self._ask(model, path, lambda: service.get(path, query))
        except Refusal as refusal:
            if "subaccount" not in query or not self._shows_lock(refusal):
                raise
        self.locked = True
        return self._private(model, path, params)

    def _shows_lock(self, refusal: Refusal) -> bool:
        """Kalshi documents its words only for orders, so after any others the list of keys is asked."""
        if refusal.cause is Cause.LOCKED_KEY:
            return True
        if refusal.status not in (400, 403):
            return False
        try:
            key = self.keys().find(self.key_id)
        except Refusal as second:
            return second.cause is Cause.LOCKED_KEY
        return bool(key and key.subaccount)

    def _public(self, model: type[R], path: str, params: Params | None) -> R:
        # Signed calls draw on the account's larger allowance, but no fault of the key may cost us the prices.
        if self._signer:
            try:
                return self._ask(model, path, lambda: self._reads.get(path, params))
            except Refusal as refusal:
                if refusal.cause not in KEY_FAULTS:
                    raise
        return self._ask(model, path, lambda: self._unsigned.get(path, params))

    def _ask(self, model: type[R], path: str, call: Callable[[], bytes]) -> R:
        try:
            body = call()
        except Refused as error:
            raise Refusal(path, error.status, error.body) from None
        try:
            return self._reads.parse(model, body, path)
        except Malformed:
            if error_text(body):
                raise Refusal(path, 200, body) from None
            raise

    def _need_key(self) -> Signer:
        if self._signer is None:
            raise BadInput(
                "The Kalshi account cannot be reached without a key; set KALSHI_API_KEY_ID,"
                " and KALSHI_PRIVATE_KEY or KALSHI_PRIVATE_KEY_PATH"
            )
        return self._signer

    @property
    def key_id(self) -> str:
        return self._need_key()("GET", "/")["KALSHI-ACCESS-KEY"]
