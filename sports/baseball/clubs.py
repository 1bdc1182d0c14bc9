"""The thirty clubs, and any that the operator adds, under each source's name for them."""

import re
from collections.abc import Mapping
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

_OTHER_CODES = {
    "ARI": "AZ", "CHW": "CWS", "KCR": "KC", "SDP": "SD", "SFG": "SF", "TBR": "TB", "WSN": "WSH",
}  # fmt: skip
_FORMER_NAMES = {
    "Anaheim Angels": "LAA",
    "Boston Braves": "ATL",
    "Brooklyn Dodgers": "LAD",
    "California Angels": "LAA",
    "Cleveland Indians": "CLE",
    "Florida Marlins": "MIA",
    "Houston Colt .45s": "HOU",
    "Kansas City Athletics": "ATH",
    "Los Angeles Angels of Anaheim": "LAA",
    "Milwaukee Braves": "ATL",
    "Montreal Expos": "WSH",
    "New York Giants": "SF",
    "Oakland A's": "ATH",
    "Oakland Athletics": "ATH",
    "Philadelphia Athletics": "ATH",
    "Sacramento Athletics": "ATH",
    "Seattle Pilots": "MIL",
    "St. Louis Browns": "BAL",
    "Tampa Bay Devil Rays": "TB",
}
"""Not the Washington Senators, who were two clubs."""
_CODE = re.compile(r"[A-Z]{2,4}")

BY_ABBREVIATION: dict[str, Club] = {}
BY_TEAM_ID: dict[int, Club] = {}
BY_RETROSHEET: dict[str, Club] = {}
TICKER_CODES: dict[str, str] = {}
"""Our abbreviations, by Kalshi's."""
_SPELLINGS: dict[str, str] = {}


def club_named(name: str) -> str | None:
    """Our abbreviation for a code or a full name, past or present, whatever its case, spaces and stops."""
    return _SPELLINGS.get(_letters(name))


def add(added: Mapping[str, str]) -> None:
    """Index the thirty clubs with these, in place of any that were added before.

    Each is a spelling or a code, or else a new club's team id, with the club that it stands for.
    """
    clubs = [*CLUBS, *(_new_club(int(given), code) for given, code in added.items() if given.isdecimal())]
    for table in (BY_ABBREVIATION, BY_TEAM_ID, BY_RETROSHEET, TICKER_CODES, _SPELLINGS):
        table.clear()
    for club in clubs:
        BY_ABBREVIATION[club.abbreviation] = BY_TEAM_ID[club.team_id] = club
        BY_RETROSHEET.update(dict.fromkeys(club.retrosheet, club))
        TICKER_CODES[club.abbreviation] = club.abbreviation
        names = (club.abbreviation, club.name, *club.retrosheet)
        _SPELLINGS.update(dict.fromkeys(map(_letters, names), club.abbreviation))
    TICKER_CODES["ARI"] = "AZ"
    _SPELLINGS.update((_letters(name), ours) for name, ours in (_OTHER_CODES | _FORMER_NAMES).items())
    for given, name in added.items():
        if not (ours := club_named(name)):
            raise ValueError(f"{name} is not a club. Add a new one by its MLB team id, as 'MLB: 160 = NSH'")
        if _SPELLINGS.setdefault(_letters(given), ours) != ours:
            raise ValueError(f"{given} already means {club_named(given)}")
        if _CODE.fullmatch(given.upper()):
            TICKER_CODES[given.upper()] = ours
            BY_RETROSHEET[given.upper()] = BY_ABBREVIATION[ours]


def _new_club(team_id: int, code: str) -> Club:
    code = code.upper()
    taken = any(team_id == club.team_id or code in (club.abbreviation, *club.retrosheet) for club in CLUBS)
    if taken or code in _OTHER_CODES or not _CODE.fullmatch(code):
        raise ValueError(f"{team_id} = {code} must be an unused team id and an unused code of 2 to 4 letters")
    return Club(code, team_id, (code,), league="", division="", name=code)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name)).upper()


add({})
