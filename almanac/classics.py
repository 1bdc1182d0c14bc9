"""Games whose plays ship with the package, so that they can be replayed with no build."""

from typing import NamedTuple


class Classic(NamedTuple):
    occasion: str
    headline: str


CLASSICS = {
    "WS1192410100": Classic(
        "1924 World Series, game 7", "Walter Johnson holds on, and Washington wins in twelve"
    ),
    "CHN193210010": Classic("1932 World Series, game 3", "Ruth points, or does not, and homers to center"),
    "NYA195610080": Classic(
        "1956 World Series, game 5", "Twenty-seven up and twenty-seven down for Don Larsen"
    ),
    "PIT196010130": Classic("1960 World Series, game 7", "Mazeroski ends the Series with one swing"),
    "BOS197510210": Classic("1975 World Series, game 6", "Fisk waves it fair in the twelfth"),
    "NYN198610250": Classic("1986 World Series, game 6", "One strike from the end, the Mets will not go"),
    "LAN198810150": Classic("1988 World Series, game 1", "Gibson limps to the plate and wins it"),
    "MIN199110270": Classic("1991 World Series, game 7", "Jack Morris gives nothing for ten innings"),
    "ARI200111040": Classic("2001 World Series, game 7", "Arizona gets to Rivera in the ninth"),
    "BOS200410170": Classic("2004 ALCS, game 4", "Roberts steals second, and Boston lives"),
    "SLN201110270": Classic(
        "2011 World Series, game 6", "Twice down to their last strike, the Cardinals win"
    ),
    "CLE201611020": Classic("2016 World Series, game 7", "After the rain, and 108 years, the Cubs"),
}
