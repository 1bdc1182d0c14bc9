"""Retrosheet's park codes as MLB venue ids."""

VENUES = {
    "ANA01": 1,
    "ARL03": 5325,
    "ATL03": 4705,
    "BAL12": 2,
    "BOS07": 3,
    "CHI11": 17,
    "CHI12": 4,
    "CIN09": 2602,
    "CLE08": 5,
    "DEN02": 19,
    "DET05": 2394,
    "DUN01": 2536,
    "DYE01": 5445,
    "HOU03": 2392,
    "KAN06": 7,
    "LOS03": 22,
    "MEX02": 5340,
    "MIA02": 4169,
    "MIL06": 32,
    "MIN04": 3312,
    "NYC20": 3289,
    "NYC21": 3313,
    "OAK01": 10,
    "PHI13": 2681,
    "PHO01": 15,
    "PIT08": 31,
    "SAC01": 2529,
    "SAN02": 2680,
    "SEA03": 680,
    "SEO01": 5150,
    "SFO03": 2395,
    "STL10": 2889,
    "STP01": 12,
    "TAM02": 2523,
    "TOR02": 14,
    "WAS11": 3309,
    "WIL02": 2735,
}
"""Parks that may be played in again. A closed one needs only an id of its own, which the reader makes up."""

HOME_VENUES = {
    "ATH": 2529, "ATL": 4705, "AZ": 15, "BAL": 2, "BOS": 3, "CHC": 17, "CIN": 2602, "CLE": 5, "COL": 19,
    "CWS": 4, "DET": 2394, "HOU": 2392, "KC": 7, "LAA": 1, "LAD": 22, "MIA": 4169, "MIL": 32, "MIN": 3312,
    "NYM": 3289, "NYY": 3313, "PHI": 2681, "PIT": 31, "SD": 2680, "SEA": 680, "SF": 2395, "STL": 2889,
    "TB": 12, "TEX": 5325, "TOR": 14, "WSH": 3309,
}  # fmt: skip
"""Each club's own in 2026, for an imported game that names no park."""

NEUTRAL_VENUES = {
    2397: "Tokyo",
    2735: "Williamsport",
    5150: "Seoul",
    5340: "Mexico City",
    5381: "London",
    5445: "Dyersville",
}
"""Known to be no club's own, even if a schedule does not say which park is."""
