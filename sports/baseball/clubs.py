"""The thirty clubs, under each source's name for them."""

from typing import NamedTuple


class Club(NamedTuple):
    abbreviation: str
    """MLB's current one, and our name for the club in every season."""
    team_id: int
    """The Stats API's. It survives a move or a new name."""
    retrosheet: tuple[str, ...]
    """The current code, then the franchise's earlier ones."""
    league: str
    division: str
    name: str


CLUBS = (
    Club("CLE", 114, ("CLE",), "AL", "Central", "Cleveland Guardians"),
    Club("CWS", 145, ("CHA",), "AL", "Central", "Chicago White Sox"),
    Club("DET", 116, ("DET",), "AL", "Central", "Detroit Tigers"),
    Club("KC", 118, ("KCA",), "AL", "Central", "Kansas City Royals"),
    Club("MIN", 142, ("MIN", "WS1"), "AL", "Central", "Minnesota Twins"),
    Club("BAL", 110, ("BAL", "SLA"), "AL", "East", "Baltimore Orioles"),
    Club("BOS", 111, ("BOS",), "AL", "East", "Boston Red Sox"),
    Club("NYY", 147, ("NYA",), "AL", "East", "New York Yankees"),
    Club("TB", 139, ("TBA",), "AL", "East", "Tampa Bay Rays"),
    Club("TOR", 141, ("TOR",), "AL", "East", "Toronto Blue Jays"),
    Club("ATH", 133, ("ATH", "OAK", "KC1", "PHA"), "AL", "West", "Athletics"),
    Club("HOU", 117, ("HOU",), "AL", "West", "Houston Astros"),
    Club("LAA", 108, ("ANA", "CAL", "LAA"), "AL", "West", "Los Angeles Angels"),
    Club("SEA", 136, ("SEA",), "AL", "West", "Seattle Mariners"),
    Club("TEX", 140, ("TEX", "WS2"), "AL", "West", "Texas Rangers"),
    Club("CHC", 112, ("CHN",), "NL", "Central", "Chicago Cubs"),
    Club("CIN", 113, ("CIN",), "NL", "Central", "Cincinnati Reds"),
    Club("MIL", 158, ("MIL", "SE1"), "NL", "Central", "Milwaukee Brewers"),
    Club("PIT", 134, ("PIT",), "NL", "Central", "Pittsburgh Pirates"),
    Club("STL", 138, ("SLN",), "NL", "Central", "St. Louis Cardinals"),
    Club("ATL", 144, ("ATL", "MLN", "BSN"), "NL", "East", "Atlanta Braves"),
    Club("MIA", 146, ("MIA", "FLO"), "NL", "East", "Miami Marlins"),
    Club("NYM", 121, ("NYN",), "NL", "East", "New York Mets"),
    Club("PHI", 143, ("PHI",), "NL", "East", "Philadelphia Phillies"),
    Club("WSH", 120, ("WAS", "MON"), "NL", "East", "Washington Nationals"),
    Club("AZ", 109, ("ARI",), "NL", "West", "Arizona Diamondbacks"),
    Club("COL", 115, ("COL",), "NL", "West", "Colorado Rockies"),
    Club("LAD", 119, ("LAN", "BRO"), "NL", "West", "Los Angeles Dodgers"),
    Club("SD", 135, ("SDN",), "NL", "West", "San Diego Padres"),
    Club("SF", 137, ("SFN", "NY1"), "NL", "West", "San Francisco Giants"),
)

BY_ABBREVIATION = {club.abbreviation: club for club in CLUBS}
BY_TEAM_ID = {club.team_id: club for club in CLUBS}
BY_RETROSHEET = {code: club for club in CLUBS for code in club.retrosheet}

_FANGRAPHS = {"CHW": "CWS", "KCR": "KC", "SDP": "SD", "SFG": "SF", "TBR": "TB", "WSN": "WSH"}
SPELLINGS = _FANGRAPHS | {
    name.upper(): club.abbreviation
    for club in CLUBS
    for name in (club.abbreviation, club.name, *club.retrosheet)
}
"""Our abbreviations, by whatever a user's file may call a club, in capitals."""
