"""The pitches of a plate appearance, from Retrosheet's letters."""

from msgspec import Struct

_BALLS = {"B": "Ball", "I": "Intentional ball", "P": "Pitchout", "V": "Automatic ball"}
_STRIKES = {
    "A": "Automatic strike",
    "C": "Called strike",
    "K": "Strike",
    "L": "Foul bunt",
    "M": "Missed bunt",
    "O": "Foul tip on a bunt",
    "Q": "Swinging strike on a pitchout",
    "S": "Swinging strike",
    "T": "Foul tip",
}
_FOULS = {"F": "Foul", "R": "Foul on a pitchout"}
_OTHERS = {"H": "Hit by the pitch", "U": "Unknown pitch", "X": "In play", "Y": "In play on a pitchout"}
_CALLS = _BALLS | _STRIKES | _FOULS | _OTHERS


class Pitch(Struct, frozen=True):
    call: str
    balls: int
    strikes: int
    """The count after it."""


def read_pitches(sequence: str) -> list[Pitch]:
    """The other marks are for pick-off throws, runners on the move and the like."""
    pitches, balls, strikes = [], 0, 0
    for letter in filter(_CALLS.__contains__, sequence):
        balls += letter in _BALLS
        strikes += letter in _STRIKES or (letter in _FOULS and strikes < 2)
        pitches.append(Pitch(_CALLS[letter], min(balls, 4), min(strikes, 3)))
    return pitches
