"""Where a reader can look a live fill up among Kalshi's public trades."""

from datetime import datetime
from urllib.parse import urlencode

from trader.settings import KALSHI_URLS

_LARGEST_PAGE = 1000


def trade_lookups(ticker: str, traded_at: datetime) -> tuple[str, str]:
    """The recent trades, and the archive. Kalshi filters by whole seconds, so each side has one spare."""
    second = int(traded_at.timestamp())
    query = urlencode({"ticker": ticker, "min_ts": second - 1, "max_ts": second + 2, "limit": _LARGEST_PAGE})
    return f"{KALSHI_URLS['prod']}/markets/trades?{query}", f"{KALSHI_URLS['prod']}/historical/trades?{query}"
