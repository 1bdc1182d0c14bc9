"""One name for each team: football-data's for a club, the published results' for a nation.

Each line gives that name, then other sources' spellings. Case and accents aside, only these match, with
those that the operator adds.
A club of the second tier is listed so that, once promoted, it can be told from a misspelling.
"""

from collections.abc import Mapping

from sports.football.records import INTERNATIONAL
from sports.spelling import plain

_ENGLAND = """
Arsenal
Aston Villa
Birmingham | Birmingham City
Blackburn | Blackburn Rovers
Bolton | Bolton Wanderers
Bournemouth
Brentford
Brighton | Brighton & Hove Albion | Brighton and Hove Albion
Bristol City
Burnley
Cardiff | Cardiff City
Charlton | Charlton Athletic
Chelsea
Coventry | Coventry City
Crystal Palace
Derby | Derby County
Everton
Fulham
Huddersfield | Huddersfield Town
Hull | Hull City
Ipswich | Ipswich Town
Leeds | Leeds United
Leicester | Leicester City
Lincoln | Lincoln City
Liverpool
Luton | Luton Town
Man City | Manchester City
Man United | Manchester United | Man Utd
Middlesbrough
Millwall
Newcastle | Newcastle United
Norwich | Norwich City
Nott'm Forest | Nottingham Forest | Nottingham
Oxford | Oxford United
Portsmouth
Preston | Preston North End
QPR | Queens Park Rangers
Sheffield United | Sheffield Utd
Sheffield Weds | Sheffield Wednesday
Southampton
Stoke | Stoke City
Sunderland
Swansea | Swansea City
Tottenham | Tottenham Hotspur | Spurs
Watford
West Brom | West Bromwich Albion
West Ham | West Ham United
Wolves | Wolverhampton Wanderers | Wolverhampton
Wrexham
"""

_SPAIN = """
Alaves | Deportivo Alavés
Albacete
Almeria | UD Almería
Ath Bilbao | Athletic Club | Athletic Bilbao | Bilbao
Ath Madrid | Atl. Madrid | Atlético Madrid | Atlético | Club Atlético de Madrid
Barcelona
Betis | Real Betis | Real Betis Balompié
Burgos
Cadiz
Castellon
Celta | Celta Vigo | RC Celta de Vigo
Cordoba
Eibar
Elche
Espanol | Espanyol | RCD Espanyol de Barcelona
Getafe
Girona
Granada
Huesca
La Coruna | Dep. A Coruna | Deportivo La Coruña | Deportivo de La Coruña | RC Deportivo La Coruña
Las Palmas | UD Las Palmas
Leganes | CD Leganés
Levante | Levante UD
Malaga
Mallorca | RCD Mallorca
Osasuna | CA Osasuna
Oviedo | Real Oviedo
Real Madrid
Santander | Racing Santander | Real Racing Club
Sevilla
Sociedad | Real Sociedad | Real Sociedad de Fútbol
Sp Gijon | Sporting Gijón
Tenerife
Valencia
Valladolid | Real Valladolid
Vallecano | Rayo Vallecano | Rayo Vallecano de Madrid
Villarreal
Zaragoza | Real Zaragoza
"""

_NATIONS = """
Bosnia and Herzegovina | Bosnia-Herzegovina | Bosnia & Herzegovina
Brunei | Brunei Darussalam
Cape Verde | Cabo Verde
Central African Republic | Central Africa
China | China PR
Curaçao
Czech Republic | Czechia
DR Congo | Congo DR | D.R. Congo
Guinea-Bissau | Guinea Bissau
Iran | IR Iran
Ivory Coast | Côte d'Ivoire
Kyrgyzstan | Kyrgyz Republic
Republic of Ireland | Ireland
Saint Kitts and Nevis | St. Kitts and Nevis
Saint Lucia | St. Lucia
Saint Vincent and the Grenadines | St. Vincent and the Grenadines
São Tomé and Príncipe
South Korea | Korea Republic
Taiwan | Chinese Taipei
Trinidad and Tobago | Trinidad & Tobago
Turkey | Türkiye
United States | USA
United States Virgin Islands | US Virgin Islands
"""


def _spellings(table: str, *forms: str) -> dict[str, str]:
    teams = [line.split(" | ") for line in table.strip().splitlines()]
    return {plain(form.format(name)): names[0] for names in teams for name in names for form in forms}


_SHIPPED = {
    **dict.fromkeys(("E0", "E1"), _spellings(_ENGLAND, "{}", "{} FC", "{} AFC", "AFC {}")),
    **dict.fromkeys(("SP1", "SP2"), _spellings(_SPAIN, "{}", "{} FC", "{} CF", "FC {}")),
    INTERNATIONAL: _spellings(_NATIONS, "{}"),
}
_KNOWN = dict(_SHIPPED)


def add(added: Mapping[str, Mapping[str, str]]) -> None:
    """Teams by their spellings, by pool, in place of any added before. A new team is its own spelling."""
    known = dict(_SHIPPED)
    for pool, spellings in added.items():
        table = known[pool] = dict(known.get(pool, {}))
        for spelling, team in sorted(spellings.items(), key=lambda pair: pair[0] != pair[1]):
            # A slip in a club's name would otherwise be traded as a promoted club.
            if spelling != team and lists_every_club(pool) and plain(team) not in table:
                raise ValueError(f"{team} is not a club of {pool}. If it is new, add '{pool}: {team}' too")
            ours = table.setdefault(plain(team), team)
            if table.setdefault(plain(spelling), ours) != ours:
                raise ValueError(f"{spelling} already means {table[plain(spelling)]}")
    _KNOWN.clear()
    _KNOWN.update(known)


def spellings() -> dict[str, str]:
    """The listed teams of every pool, by their spellings in plain form."""
    return {spelling: team for table in _KNOWN.values() for spelling, team in table.items()}


def lists_every_club(pool: str) -> bool:
    return pool in _SHIPPED and pool != INTERNATIONAL


def is_listed(pool: str, name: str) -> bool:
    return plain(name) in _KNOWN.get(pool, {})


def standard(pool: str, name: str) -> str:
    """Our name for a listed team. Any other name is left as it is."""
    return _KNOWN.get(pool, {}).get(plain(name), name)
