"""The settings that keep a daemon away from every live service."""

from trader.settings import Settings
from trader.simulator import exchange, mlb


def addresses(url: str) -> dict[str, str]:
    """For a server at `url` that has the exchange and the league, each at its `PREFIX`."""
    others = {name: url for name in Settings.model_fields if name.endswith("_base_url")}
    return others | {"kalshi_base_url": url + exchange.PREFIX, "mlb_base_url": url + mlb.PREFIX}
