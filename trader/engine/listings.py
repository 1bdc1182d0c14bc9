"""The exchange's listings of contracts, read with as few requests as will do."""

from datetime import datetime

from msgspec import Struct

from db.database import Database
from db.state import Document
from markets.broker import Listing, Venue
from trader.engine.market_data import UserFamily
from trader.plugins.contracts import Family
from wire.clock import Clock, is_recent
from wire.errors import Malformed, OutOfTime, Refused, Unreachable

RELISTED_IN_A_TICK = 4
MOST_IN_A_SERIES = 3000
"""Three days of strikeout ladders come to about 700 markets."""


class _Listed(Struct):
    at: datetime
    listing: Listing


class Lister:
    """Lists one family after another, and asks no more of an exchange that is down."""

    def __init__(self, venue: Venue, database: Database, clock: Clock) -> None:
        self._venue = venue
        self._database = database
        self._clock = clock
        self._exchange_is_down = False
        self._has_listed = False
        self._fetched: dict[str, Listing] = {}

    def contracts(self, family: Family | UserFamily) -> Listing | None:
        """Those of all its series. None if the exchange has already failed to answer."""
        if self._exchange_is_down and family.series:
            return None
        listings = self._listings(family)
        self._has_listed = True
        return Listing(
            [contract for listing in listings for contract in listing.contracts],
            {name: skip for listing in listings for name, skip in listing.unreadable.items()},
        )

    def _listings(self, family: Family | UserFamily) -> list[Listing]:
        """Listings that may be reused are renewed a few at a time, oldest first, to spare the rate limit."""
        if not (family.relist and family.series):
            return [self._listing(series) for series in family.series]
        stored, now = Document(f"listings/{family.name}", dict[str, _Listed]), self._clock.now()
        known = stored.get(self._database) or {}
        stale = [s for s in family.series if s in known and not is_recent(known[s].at, now, family.relist)]
        due = [s for s in family.series if s not in known] + sorted(stale, key=lambda s: known[s].at)
        for series in due[:RELISTED_IN_A_TICK]:
            known[series] = _Listed(now, self._listing(series))
        if due:
            stored.put(self._database, known)
        return [known[series].listing for series in family.series if series in known]

    def _listing(self, series: str) -> Listing:
        """Several models may price one series."""
        if series not in self._fetched:
            self._fetched[series] = self._fetch(series)
        return self._fetched[series]

    def _fetch(self, series: str) -> Listing:
        try:
            listing = self._venue.listing(series)
        except (Unreachable, OutOfTime):
            self._exchange_is_down = True
            raise
        except Refused as refusal:
            # Once another series has been listed, the address is right and this series does not exist.
            if refusal.status != 404 or not self._has_listed:
                raise
            return Listing([], {})
        if len(listing.contracts) + len(listing.unreadable) > MOST_IN_A_SERIES:
            raise Malformed(f"Kalshi lists over {MOST_IN_A_SERIES:,} markets in {series}")
        return listing
