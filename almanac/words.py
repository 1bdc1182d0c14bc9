"""A play in words."""

import re
from collections.abc import Mapping, Sequence

from sports.baseball.moves import BATTER, HOME, Move
from sports.baseball.plays import read_play, split_play
from sports.baseball.records import Contact, Result

POSITIONS = {
    1: ("the pitcher", "pitcher"),
    2: ("the catcher", "catcher"),
    3: ("first", "first baseman"),
    4: ("second", "second baseman"),
    5: ("third", "third baseman"),
    6: ("short", "shortstop"),
    7: ("left", "left fielder"),
    8: ("center", "center fielder"),
    9: ("right", "right fielder"),
}
"""Where a ball goes, and who stands there."""
_BASES = {1: "first", 2: "second", 3: "third", HOME: "home"}
_UNKNOWN = "99"
_PLAIN = {
    Result.WALK: ("walks", 1),
    Result.INTENTIONAL_WALK: ("is intentionally walked", 1),
    Result.HIT_BY_PITCH: ("is hit by a pitch", 1),
    Result.INTERFERENCE: ("reaches on interference", 1),
    Result.SINGLE: ("singles", 1),
    Result.DOUBLE: ("doubles", 2),
    Result.TRIPLE: ("triples", 3),
    Result.HOME_RUN: ("homers", HOME),
}
"""The verb, and the base that it implies."""
_HOMERS = {1: "a home run", 2: "a two-run home run", 3: "a three-run home run", 4: "a grand slam"}
_STRUCK = {Contact.GROUND: "grounds", Contact.LINE: "lines", Contact.FLY: "flies", Contact.POP: "pops"}
_MISHAPS = {"WP": "Wild pitch", "PB": "Passed ball", "BK": "Balk", "DI": "Defensive indifference"}
_RULINGS = {
    "BR": "The batted ball hit a runner",
    "BINT": "Batter's interference is called",
    "RINT": "Runner's interference is called",
    "FINT": "A fan interfered",
    "OBS": "Obstruction is called",
    "AP": "The out came on appeal",
    "PASS": "One runner passed another",
    "BOOT": "The club batted out of turn",
    "IF": "The infield fly rule is called",
}
_RUNNING_ERROR = re.compile(r"[+(]\d*E(\d)")
_CODED = re.compile(r"^(?:ej|replay|umpchange|suspended|protest),.*", re.MULTILINE)
"""Lines of a comment that are meant for programs."""


def describe(text: str, names: Sequence[str], fielders: Mapping[int, str]) -> str:
    """`names` are the batter's and then the runners', by base. `fielders` are by position."""
    play, (event, modifiers) = read_play(text), split_play(text)
    said = []
    moves = play.running.moves
    if play.result is not None:
        own = next(move for move in moves if move.runner == BATTER)
        verb, implied = _batted(text, own, fielders)
        said.append(f"{names[BATTER]} {verb}")
        if implied is None or (own.base == implied and not own.out):
            moves = tuple(move for move in moves if move is not own)
    elif event.startswith("FLE"):
        said.append(f"A foul fly by {names[BATTER]} is dropped by {_fielder(event[3:4], fielders)}")
    said += [_MISHAPS[part] for part in re.split("[+;]", event) if part in _MISHAPS]
    if (error := _RUNNING_ERROR.search(event)) and not any(move.error for move in moves):
        said.append(f"Error by {_fielder(error[1], fielders)}")
    scored = [
        move
        for move in moves
        if move.base == HOME and not move.out and not move.error and _steal(move, event) != "SB"
    ]
    if scored:
        said.append(f"{listed([names[move.runner] for move in scored])} score{'s' * (len(scored) == 1)}")
    for move in moves:
        if move not in scored and (verb := _ran(move, event, fielders)):
            said.append(f"{names[move.runner]} {verb}")
    said += [_RULINGS[modifier] for modifier in modifiers if modifier in _RULINGS]
    return " ".join(_sentence(each) for each in said or ["The runners hold"])


def remark(comment: str | None, *, for_readers: bool = False) -> str:
    """The scorer's comment as one line. A dollar sign starts the part that Retrosheet means for readers."""
    notes, *public = re.split(r"(?m)^\$", _CODED.sub("", comment or ""))
    return " ".join(" ".join(public if for_readers else [notes, *public]).split())


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def _sentence(text: str) -> str:
    return text if text.endswith(".") else f"{text}."


def _batted(text: str, own: Move, fielders: Mapping[int, str]) -> tuple[str, int | None]:
    """What the batter did, and the base that this puts him on. None if there is no more to say of him."""
    (result, _, runs, _), (event, modifiers) = read_play(text), split_play(text)
    toward = _toward(event, modifiers)
    if result is Result.STRIKEOUT:
        verb = "is called out on strikes" if "C" in modifiers and own.out else "strikes out"
        return (verb, None) if own.out else (f"{verb} but reaches base", 1)
    if result is Result.HOME_RUN:
        inside = " inside the park" if "IPHR" in modifiers or event[-1].isdecimal() else ""
        return f"hits {_HOMERS.get(runs, 'a home run')}{toward}{inside}", HOME
    if event.startswith("DGR"):
        return f"hits a ground-rule double{toward}", 2
    if result in _PLAIN:
        verb, base = _PLAIN[result]
        return (f"{verb}{toward}" if Result.SINGLE <= result <= Result.TRIPLE else verb), base
    if event.startswith("FC"):
        return "hits into a fielder's choice", 1
    if "E" in event and not own.out:
        return f"reaches on an error by {_fielder(event.partition('E')[2][:1], fielders)}", 1
    return _retired(text, own), None if own.out and own.base == 1 else 1


def _retired(text: str, own: Move) -> str:
    (_, contact, _, running), (event, modifiers) = read_play(text), split_play(text)
    toward = _toward(event, modifiers)
    if "SH" in modifiers:
        return f"lays down a sacrifice bunt{toward}"
    if "SF" in modifiers:
        return f"hits a sacrifice fly{toward}"
    # Old accounts give no flight. An outfielder's lone catch was a fly, and an infielder's throw a grounder.
    if contact is Contact.NONE and toward:
        thrown = event[1:2].isdecimal() and event[0] < "7"
        contact = Contact.FLY if event in "789" else Contact.GROUND if thrown else contact
    verb = "bunts" if contact is Contact.BUNT else _STRUCK.get(contact)
    if running.outs > 1:
        return f"{verb or 'hits'} into a {'double' if running.outs == 2 else 'triple'} play{toward}"
    if not own.out:
        return f"{verb or 'hits'} into a force{toward}" if running.outs else f"reaches on a ball hit{toward}"
    if "FL" in modifiers:
        return f"fouls out{toward}"
    return f"{verb} out{toward}" if verb else f"is out{toward and ' on a ball'}{toward}"


def _toward(event: str, modifiers: Sequence[str]) -> str:
    """The first fielder, or else the zone that a modifier such as `F78D` gives."""
    zones = (re.fullmatch(r"[BFGLP]*(\d+)[A-Z]*[-+]?", modifier) for modifier in modifiers)
    first = re.match(r"[A-Z]*(\d+)", event)
    written = (
        first[1][0] if first and first[1] != _UNKNOWN else next((zone[1] for zone in zones if zone), "0")
    )
    gap = {"78": "left-center", "89": "right-center"}.get(written)
    place = gap or POSITIONS.get(int(written[0]), ("",))[0]
    return place and f" to {place}"


def _fielder(position: str, fielders: Mapping[int, str]) -> str:
    number = int(position) if position.isdecimal() else 0
    title = POSITIONS[number][1] if number in POSITIONS else "fielder"
    return f"{title} {fielders[number]}" if number in fielders else f"the {title}"


def _steal(move: Move, event: str) -> str | None:
    """`SB`, `CS` or `PO`, if the event names this runner so."""
    target = "123H"[move.runner]
    marks = (f"SB{target}", f"CS{target}", f"PO{move.runner}")
    return next((mark[:2] for mark in marks if mark in event), None)


def _ran(move: Move, event: str, fielders: Mapping[int, str]) -> str:
    """Empty for a runner who stays where he was."""
    base, steal = _BASES[move.base], _steal(move, event)
    error = f" on an error by {_fielder(move.error, fielders)}" if move.error else ""
    arrives = "scores" if move.base == HOME else f"goes to {base}"
    ends = f"is out at {base}" if move.out else f"{arrives}{error}"
    if steal == "SB":
        further = f" and {ends}" if move.out or move.base > move.runner + 1 else ""
        return f"steals {_BASES[move.runner + 1]}{further}"
    if move.out and steal and "E" not in event:
        return f"is picked off {base}" if steal == "PO" else f"is caught stealing {base}"
    if move.out:
        # In `8(B)84(2)` the runner is doubled off the base that he left, which the notation does not say.
        return "is out" if event[0].isdecimal() and f"({move.runner})" in event else ends
    if move.base == move.runner:
        return error and f"is safe at {base}{error}"
    return ends
