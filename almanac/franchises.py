"""Each franchise's clubs and names. A club is a Retrosheet code, which changes when a franchise moves."""

from sports.baseball.clubs import BY_RETROSHEET

_DEFUNCT = {code: code for code in ("BLA", "BLF", "BRF", "BUF", "CHF", "KCF", "NEW", "PTF", "SLF")}
FRANCHISES = {code: club.abbreviation for code, club in BY_RETROSHEET.items()}
"""By club: MLB's present abbreviation, or the last Retrosheet code of one that folded."""
FRANCHISES |= _DEFUNCT | {"MLA": "BAL", "IND": "NEW"}

_NAMES = {
    "ANA": ((1997, "Anaheim", "Angels"), (2005, "Los Angeles", "Angels")),
    "ARI": ((1998, "Arizona", "Diamondbacks"),),
    "ATH": ((2025, "", "Athletics"),),
    "ATL": ((1966, "Atlanta", "Braves"),),
    "BAL": ((1954, "Baltimore", "Orioles"),),
    "BLA": ((1901, "Baltimore", "Orioles"),),
    "BLF": ((1914, "Baltimore", "Terrapins"),),
    "BOS": ((1901, "Boston", "Americans"), (1908, "Boston", "Red Sox")),
    "BRF": ((1914, "Brooklyn", "Tip-Tops"),),
    "BRO": (
        (1901, "Brooklyn", "Superbas"),
        (1911, "Brooklyn", "Dodgers"),
        (1914, "Brooklyn", "Robins"),
        (1932, "Brooklyn", "Dodgers"),
    ),
    "BSN": (
        (1901, "Boston", "Beaneaters"),
        (1907, "Boston", "Doves"),
        (1911, "Boston", "Rustlers"),
        (1912, "Boston", "Braves"),
        (1936, "Boston", "Bees"),
        (1941, "Boston", "Braves"),
    ),
    "BUF": ((1914, "Buffalo", "Buffeds"), (1915, "Buffalo", "Blues")),
    "CAL": ((1965, "California", "Angels"),),
    "CHA": ((1901, "Chicago", "White Sox"),),
    "CHF": ((1914, "Chicago", "Chi-Feds"), (1915, "Chicago", "Whales")),
    "CHN": ((1901, "Chicago", "Orphans"), (1903, "Chicago", "Cubs")),
    "CIN": ((1901, "Cincinnati", "Reds"), (1954, "Cincinnati", "Redlegs"), (1959, "Cincinnati", "Reds")),
    "CLE": (
        (1901, "Cleveland", "Blues"),
        (1902, "Cleveland", "Bronchos"),
        (1903, "Cleveland", "Naps"),
        (1915, "Cleveland", "Indians"),
        (2022, "Cleveland", "Guardians"),
    ),
    "COL": ((1993, "Colorado", "Rockies"),),
    "DET": ((1901, "Detroit", "Tigers"),),
    "FLO": ((1993, "Florida", "Marlins"),),
    "HOU": ((1962, "Houston", "Colt .45s"), (1965, "Houston", "Astros")),
    "IND": ((1914, "Indianapolis", "Hoosiers"),),
    "KC1": ((1955, "Kansas City", "Athletics"),),
    "KCA": ((1969, "Kansas City", "Royals"),),
    "KCF": ((1914, "Kansas City", "Packers"),),
    "LAA": ((1961, "Los Angeles", "Angels"),),
    "LAN": ((1958, "Los Angeles", "Dodgers"),),
    "MIA": ((2012, "Miami", "Marlins"),),
    "MIL": ((1970, "Milwaukee", "Brewers"),),
    "MIN": ((1961, "Minnesota", "Twins"),),
    "MLA": ((1901, "Milwaukee", "Brewers"),),
    "MLN": ((1953, "Milwaukee", "Braves"),),
    "MON": ((1969, "Montreal", "Expos"),),
    "NEW": ((1915, "Newark", "Peppers"),),
    "NY1": ((1901, "New York", "Giants"),),
    "NYA": ((1903, "New York", "Highlanders"), (1913, "New York", "Yankees")),
    "NYN": ((1962, "New York", "Mets"),),
    "OAK": ((1968, "Oakland", "Athletics"),),
    "PHA": ((1901, "Philadelphia", "Athletics"),),
    "PHI": ((1901, "Philadelphia", "Phillies"),),
    "PIT": ((1901, "Pittsburgh", "Pirates"),),
    "PTF": ((1914, "Pittsburgh", "Rebels"),),
    "SDN": ((1969, "San Diego", "Padres"),),
    "SE1": ((1969, "Seattle", "Pilots"),),
    "SEA": ((1977, "Seattle", "Mariners"),),
    "SFN": ((1958, "San Francisco", "Giants"),),
    "SLA": ((1902, "St. Louis", "Browns"),),
    "SLF": ((1914, "St. Louis", "Terriers"),),
    "SLN": ((1901, "St. Louis", "Cardinals"),),
    "TBA": ((1998, "Tampa Bay", "Devil Rays"), (2008, "Tampa Bay", "Rays")),
    "TEX": ((1972, "Texas", "Rangers"),),
    "TOR": ((1977, "Toronto", "Blue Jays"),),
    "WAS": ((2005, "Washington", "Nationals"),),
    "WS1": ((1901, "Washington", "Senators"),),
    "WS2": ((1961, "Washington", "Senators"),),
}
"""From each year on: city and nickname. The early ones were the newspapers', and sources differ on them."""


def _names(club: str, year: int) -> tuple[str, str]:
    known = _NAMES.get(club, ((year, "", club),))
    _, city, nickname = next((each for each in reversed(known) if each[0] <= year), known[0])
    return city, nickname


def club_name(club: str, year: int) -> str:
    """Such as "Brooklyn Robins". A club that is not known here goes by its code."""
    return " ".join(_names(club, year)).strip()


def nickname(club: str, year: int) -> str:
    return _names(club, year)[1]


def franchise_name(franchise: str) -> str:
    """Its latest. Baltimore's first Orioles folded, and are no kin of today's."""
    named = [(_NAMES[club][-1][0], club) for club, each in FRANCHISES.items() if each == franchise]
    year, club = max(named, default=(0, franchise))
    return club_name(club, year) + " (1901\N{EN DASH}02)" * (franchise == "BLA")
