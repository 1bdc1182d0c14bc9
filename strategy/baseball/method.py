"""The constants of the ratings. They travel in the model files."""

from msgspec import Struct


class Craft(Struct, frozen=True, kw_only=True, cache_hash=True):
    """How batting, or pitching, is rated. Values are runs to the batting side per plate appearance."""

    results: tuple[float, ...]
    """By `Result`: what it says about a player's future, which is not what it was worth in the game."""
    contacts: tuple[float, ...]
    """By `Contact`, on top of the result. They average zero, so unknown contact is neutral."""
    opponent: float
    """The share of the opponent's rating, and of the platoon and home edges, that is discounted."""
    park: float
    """Likewise, of the park's."""
    newcomer: float
    prior: float
    """Plate appearances that a newcomer's rating counts for."""
    memory: float
    """The most plate appearances that a rating can count for."""
    winter_keep: float
    """The share of a rating that lasts to the next season."""
    winter_drift: float
    """The change to the next season at `PRIME`."""
    ageing: float
    """The further change for each year past it."""
    winter_doubt: float
    """Added to one over a rating's weight, so that a new season's evidence counts for more."""


BATTING = Craft(
    results=(0.0, -0.11, 0.35, 0.47, 0.47, 0.22, 0.73, 0.73, 1.16, 0.47),
    contacts=(0.0, 0.01, 0.01, 0.04, -0.22, -0.21),
    opponent=1.0,
    park=1.0,
    newcomer=-0.039,
    prior=165,
    memory=1600,
    winter_keep=0.93,
    winter_drift=-0.0074,
    ageing=-0.0011,
    winter_doubt=0.00046,
)

PITCHING = Craft(
    results=(0.0, -0.33, 0.27, -0.04, 0.19, 0.0, 0.11, 0.11, 0.28, 0.0),
    contacts=(0.0, -0.04, 0.04, 0.06, -0.07, -0.04),
    opponent=0.5,
    park=0.4,
    newcomer=0.02,
    prior=185,
    memory=735,
    winter_keep=0.8,
    winter_drift=0.0034,
    ageing=0.0005,
    winter_doubt=0.0014,
)

TUNED_THROUGH = 2019
"""The last season that any constant here was chosen on."""
PRIME = 28
DEBUT_AGE = 24
"""Assumed where the birth year is unknown."""
TURNS = 38
"""Plate appearances by one side in a game."""
GROUNDERS = 12
"""Ground balls among them."""


class Method(Struct, frozen=True, kw_only=True):
    batting: Craft = BATTING
    pitching: Craft = PITCHING
    new_reliever: float = 0.009
    pitcher_at_bat: float = -0.18
    """Priors, in place of a newcomer's."""
    slot: float = 0.002
    """Credit for each place higher in the order: managers know things that results do not show yet."""
    same_hand: tuple[float, float] = (-0.02, -0.034)
    """When both are right-handed, and both left-handed."""
    split_gain: float = 0.0005
    """How fast a pitcher's own platoon split is learned."""
    home: float = 0.004
    """To the home side's batters, and from the visitors'."""
    relief: float = -0.025
    """The same arm does better in relief."""
    usual_length: float = 21
    length_gain: float = 0.1
    outing_gain: float = 0.3
    longest_start: float = 2
    """A start is expected to last at most this many of the pitcher's recent outings."""
    fielding_gain: float = 0.0002
    """For each ground ball."""
    fielding_winter_keep: float = 0.8
    lineup_keep: float = 0.8
    """Of a past line-up's weight in a projected one, from game to game."""
    lineup_other_hand: float = 0.2
    """Of that weight, if it was picked for a starter of the other hand."""
    lineup_winter_keep: float = 0.05
    bullpen_keep: float = 0.95
    """Of a reliever's share of the work, from game to game."""
    bullpen_winter_keep: float = 0.3
    close_and_late: float = 2
    """Work from the seventh inning on, in a game decided by three runs or fewer, counts this many times."""
    club_gain: float = 0.005
    club_winter_keep: float = 0.75
    players_share: float = 0.5
    """How much of what the players' ratings predict is taken off a margin before the club is credited."""
    park_prior: float = 35
    park_memory: float = 330
    league_memory: float = 245
    """In games."""
