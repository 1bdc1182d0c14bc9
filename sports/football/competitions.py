"""The competitions that the daemon follows."""

from typing import NamedTuple

from sports.football.records import INTERNATIONAL


class Competition(NamedTuple):
    name: str
    pool: str
    espn: str
    kalshi: str
    """How the names of its Kalshi series begin."""


COMPETITIONS = {
    competition.name: competition
    for competition in (
        Competition("Premier League", "E0", "eng.1", "KXEPL"),
        Competition("La Liga", "SP1", "esp.1", "KXLALIGA"),
        Competition("FIFA World Cup", INTERNATIONAL, "fifa.world", "KXWC"),
        Competition("UEFA Nations League", INTERNATIONAL, "uefa.nations", "KXUEFANL"),
        Competition("Friendly", INTERNATIONAL, "fifa.friendly", "KXINTLFRIENDLY"),
    )
}
"""By name. An international one has the name that the published results give it."""

POOLS = tuple(dict.fromkeys(competition.pool for competition in COMPETITIONS.values()))

LOWER_DIVISIONS = frozenset({"E1", "E2", "E3", "EC", "SC1", "SC2", "SC3", "D2", "I2", "SP2", "F2"})
"""Leagues whose new clubs come from above as well as from below."""
