"""The replies that the doctor heard, with what is private taken out, as a file for a bug report."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from importlib.metadata import version

import msgspec
from msgspec import Struct

from markets.kalshi.client import PRIVATE
from trader.findings import Finding, Health
from trader.logs import redact
from trader.settings import Settings
from wire.http import Heard

OWN_KEY = "this-key"
"""Stands for the id of the key that made the capture."""
FIRST_LINES, LAST_LINES = 20, 400
"""What is kept of a reply that is not JSON: an error page, or a table of results with the latest last."""

_HARMLESS = {
    "status", "type", "action", "side", "outcome_side", "book_side", "market_result", "scopes",
    "exchange_index", "subaccount", "subaccount_number", "limit", "api_key_region_expiration_ts",
}  # fmt: skip
"""The only fields of the account whose values are kept. So a field that Kalshi adds is hidden."""
_FIELD_NAME = re.compile(r"[a-z_]+")
_AMOUNT = re.compile(r"-?\d+(\.\d+)?")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-][\d:]+)")
_WORD = re.compile(r"[\w.:@+/=-]+")


class Reply(Struct, omit_defaults=True):
    service: str
    path: str
    query: dict[str, object]
    status: int
    date: str
    json: object = None
    text: str | None = None


class Capture(Struct):
    format: int
    version: str
    at: datetime
    sports: list[str]
    findings: list[tuple[str, Health]]
    """Without their words, which give balances."""
    replies: list[Reply]


class Recorder:
    def __init__(self, settings: Settings, now: datetime) -> None:
        self._sports, self._now = list(settings.trader_sports), now
        self._key_id = settings.kalshi_api_key_id
        self._stand_ins = {"": "", OWN_KEY: OWN_KEY}
        self._heard: list[Heard] = []

    def hear(self, heard: Heard) -> None:
        self._heard.append(heard)

    def capture(self, findings: Iterable[Finding]) -> bytes:
        results = [(finding.check, finding.health) for finding in findings]
        replies = [self._reply(heard) for heard in self._heard]
        return msgspec.json.encode(
            Capture(1, version("stakebook"), self._now, self._sports, results, replies)
        )

    def _reply(self, heard: Heard) -> Reply:
        private = heard.path.startswith(PRIVATE)
        query = {name: self._hidden(each, name) if private else each for name, each in heard.params.items()}
        reply = Reply(heard.service, heard.path, query, heard.status, heard.date)
        text = heard.body.decode(errors="replace")
        if self._key_id:
            text = text.replace(self._key_id.get_secret_value().strip(), OWN_KEY)
        text, refused = redact(text), heard.status >= 400
        try:
            body = json.loads(text)
            if refused:
                reply.json = _without_figures(body)
            else:
                reply.json = self._hidden(body) if private else body
        except (ValueError, RecursionError):
            if "\0" not in text:
                lines = text.splitlines(keepends=True)
                del lines[FIRST_LINES:-LAST_LINES]
                reply.text = _mask_figures("".join(lines)) if refused or private else "".join(lines)
        return reply

    def _hidden(self, value: object, field: str = "") -> object:
        """The same shape. Amounts are 0, times are now, and equal ids or tickers get equal stand-ins."""
        match value:
            case dict():
                return {
                    name if _FIELD_NAME.fullmatch(name) else self._stand_in(name): self._hidden(each, name)
                    for name, each in value.items()
                }
            case list():
                return [self._hidden(each, field) for each in value]
            case bool() | None:
                return value
            case _ if field in _HARMLESS:
                return value
            case str() if field == "cursor" or field.endswith("_id"):
                return self._stand_in(value)
            case str() if amount := _AMOUNT.fullmatch(value):
                return "0" + re.sub(r"\d", "0", amount[1] or "")
            case str():
                return self._now.isoformat() if _TIME.fullmatch(value) else self._stand_in(value)
        return 0

    def _stand_in(self, text: str) -> str:
        return self._stand_ins.setdefault(text, f"hidden-{len(self._stand_ins)}")


def _without_figures(value: object) -> object:
    """An error's words are what a report needs, but they may quote an address, an id or an amount."""
    match value:
        case dict():
            return {_mask_figures(name): _without_figures(each) for name, each in value.items()}
        case list():
            return [_without_figures(each) for each in value]
        case str():
            return _mask_figures(value)
        case bool() | None:
            return value
    return 0


def _mask_figures(text: str) -> str:
    return _WORD.sub(lambda word: "hidden" if re.search(r"[\d@]", word[0]) else word[0], text)
