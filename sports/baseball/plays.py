"""Retrosheet's notation for one play, such as `S8/L.2-H;1X3(85)`: the event, modifiers, then advances."""

import re
from functools import lru_cache
from typing import NamedTuple

from sports.baseball.records import Contact, Result

_NO_BATTER = re.compile(r"NP|SB|CS|PO|WP|PB|BK|DI|OA|FLE")
_RESULTS = (
    (re.compile(r"[\dE]|FC"), Result.OUT),
    (re.compile(r"K"), Result.STRIKEOUT),
    (re.compile(r"W"), Result.WALK),
    (re.compile(r"I"), Result.INTENTIONAL_WALK),
    (re.compile(r"HP"), Result.HIT_BY_PITCH),
    (re.compile(r"S"), Result.SINGLE),
    (re.compile(r"D"), Result.DOUBLE),
    (re.compile(r"T"), Result.TRIPLE),
    (re.compile(r"H"), Result.HOME_RUN),
    (re.compile(r"C"), Result.INTERFERENCE),
)
_IN_PLAY = {Result.OUT, Result.SINGLE, Result.DOUBLE, Result.TRIPLE, Result.HOME_RUN}
_BUNT = re.compile(r"/(?:B[GLFP]?(?:DP)?|SH)(?![A-Z])")
_FLIGHT = re.compile(r"/([GLFP])(?:DP|TP)?(?![A-Z])")
_FLIGHTS = {"G": Contact.GROUND, "L": Contact.LINE, "F": Contact.FLY, "P": Contact.POP}
_STOLE_HOME = re.compile(r"SBH|CSH\(\d*E")
_PUT_OUT = re.compile(r"\(\d+[/)]")
_ERROR = re.compile(r"\(\d*E")
_NOT_THROWN = b"+*.123>NAV?"


class Play(NamedTuple):
    result: Result | None
    """None if the plate appearance goes on."""
    contact: Contact
    runs: int


@lru_cache(maxsize=1 << 16)
def read_play(text: str) -> Play:
    """Raises ValueError for an event that the notation does not have."""
    event, _, advances = text.replace("!", "").partition(".")
    result = _result(event)
    runs = sum(map(_scored, advances.split(";")))
    moved = {advance[:1] for advance in advances.split(";")}
    # The notation may leave out the advance that the event implies.
    runs += result is Result.HOME_RUN and "B" not in moved
    runs += bool(_STOLE_HOME.search(event)) and "3" not in moved
    return Play(result, _contact(event) if result in _IN_PLAY else Contact.NONE, runs)


def count_pitches(sequence: str) -> int:
    """Leaves out pick-offs, markers, and the automatic balls and strikes that nobody threw."""
    return len(sequence.encode().translate(None, _NOT_THROWN))


def _result(event: str) -> Result | None:
    if _NO_BATTER.match(event):
        return None
    for pattern, result in _RESULTS:
        if pattern.match(event):
            return result
    raise ValueError(f"unknown play {event!r}")


def _contact(event: str) -> Contact:
    if _BUNT.search(event):
        return Contact.BUNT
    flight = _FLIGHT.search(event)
    return _FLIGHTS[flight[1]] if flight else Contact.NONE


def _scored(advance: str) -> bool:
    """`2XH(92)` is out at home, but an error undoes the out in `2XH(9E2)`."""
    if advance[1:3] == "XH":
        return bool(_ERROR.search(advance)) and not _PUT_OUT.search(advance)
    return advance[1:3] == "-H"
