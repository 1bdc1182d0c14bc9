"""Retrosheet's notation for one play, such as `S8/L.2-H;1X3(85)`: the event, modifiers, then advances."""

import re
from functools import lru_cache
from typing import NamedTuple

from sports.baseball.moves import Running, read_running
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
_EVENT = re.compile(r"(?:[^/(]+|\([^)]*\))*")
"""Up to the first modifier. A slash in brackets, as in `PO1(E1/TH)`, starts none."""
_ASIDES = str.maketrans(",", ".", '!#?" ')
"""Marks of a fine or a doubtful play are dropped. A few files have a comma for the stop."""
_NOT_THROWN = b"+*.123>NAV?"


class Play(NamedTuple):
    result: Result | None
    """None if the plate appearance goes on."""
    contact: Contact
    runs: int
    running: Running


@lru_cache(maxsize=1 << 16)
def read_play(text: str) -> Play:
    """Raises ValueError for an event that the notation does not have."""
    modified, _, advances = text.translate(_ASIDES).partition(".")
    event, result, contact = _read_event(modified)
    running = read_running(event, advances)
    return Play(result, contact, running.runs, running)


def split_play(text: str) -> tuple[str, list[str]]:
    """The event, and its modifiers."""
    modified = text.translate(_ASIDES).partition(".")[0]
    event = _read_event(modified)[0]
    return event, modified[len(event) :].split("/")[1:]


def count_pitches(sequence: str) -> int:
    """Leaves out pick-offs, markers, and the automatic balls and strikes that nobody threw."""
    return len(sequence.encode().translate(None, _NOT_THROWN))


@lru_cache(maxsize=1 << 15)
def _read_event(modified: str) -> tuple[str, Result | None, Contact]:
    event = _EVENT.findall(modified)[0]
    result = _result(event)
    return event, result, _contact(modified) if result in _IN_PLAY else Contact.NONE


@lru_cache(maxsize=1 << 12)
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
