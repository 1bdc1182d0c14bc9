"""TRADER_FORECASTS: a user's table of forecasts, read afresh in every tick from a file or an address."""

from collections.abc import Sequence

import httpx

from db.database import Database
from trader.plugins.user_models import UserModel
from trader.settings import Settings
from wire.clock import eastern_day
from wire.errors import BadInput, FeedError, Refused, Unreachable
from wire.http import MEGABYTE, Network, Service
from wire.paths import user_path
from wire.text import decode

SETTING = "TRADER_FORECASTS"
"""What messages call the table. Whoever has its address can read it, so none quotes that."""

_TIMEOUT = 10
_SHARE_OF_TIME_LEFT = 1 / 24
"""For one wait. Two attempts at a reply that drips then leave two thirds of the time to the rest."""
_PUBLISH = "For a Google Sheet, use File > Share > Publish to web, and choose CSV."


class ForecastTable:
    name = "table"

    def __init__(self, settings: Settings, network: Network, database: Database) -> None:
        self._place = settings.trader_forecasts.get_secret_value()
        self._network = network

    def models(self, remember: bool) -> Sequence[UserModel]:
        if not self._place:
            return []
        from trader.forecast_table.rows import read_models  # A tick with no table loads no reader of tables.

        is_address = self._place.lower().startswith(("http://", "https://"))
        text = self._download() if is_address else self._read()
        if text.lstrip("\ufeff \t\r\n").startswith("<"):
            raise BadInput(f"{SETTING} is a web page, such as a sign-in page, and not CSV. {_PUBLISH}")
        return read_models(text, SETTING, eastern_day(self._network.clock.now()))

    def _read(self) -> str:
        from wire.table import read_text

        path = user_path(self._place)
        try:
            return read_text(path)
        except BadInput as problem:  # It may be an address that lacks its https://.
            raise BadInput(str(problem).replace(str(path), f"The file at {SETTING}")) from None

    def _download(self) -> str:
        timeout = min(_TIMEOUT, _SHARE_OF_TIME_LEFT * self._network.seconds_left())
        service = Service(
            self._network, SETTING, self._place, max_bytes=8 * MEGABYTE, timeout=timeout, attempts=2
        )
        # The doctor's capture of replies is made to be shared, and the table is the user's own.
        on_reply = self._network.on_reply
        self._network.on_reply = None
        try:
            return decode(service.get(""), SETTING)
        except Refused as refusal:
            hint = f" It must be readable without signing in. {_PUBLISH}" if refusal.status < 429 else ""
            raise FeedError(f"{SETTING} answered HTTP {refusal.status}.{hint}") from None
        except Unreachable:
            raise Unreachable(f"{SETTING} could not be reached, or did not answer in time.") from None
        except (httpx.InvalidURL, UnicodeError):
            raise BadInput(f"{SETTING} is not a web address.") from None
        finally:
            self._network.on_reply = on_reply
