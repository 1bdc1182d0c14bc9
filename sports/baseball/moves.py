"""Where the batter and runners end a play. Retrosheet lists the advances that its event does not imply."""

import re
from functools import lru_cache
from typing import NamedTuple

BATTER, HOME = 0, 4
"""The bases between them are 1, 2 and 3."""
NOBODY = 4
"""In `Running.bases`, an empty base."""

_BASES = {"B": BATTER, "1": 1, "2": 2, "3": 3, "H": HOME}
_AWARDS = re.compile(r"(?P<first>W(?!P)|I|HP|C(?!S)|FC|S(?!B))|(?P<second>D(?!I))|(?P<third>T)|(?P<home>H)")
_AWARDED = {"first": 1, "second": 2, "third": 3, "home": HOME}
_FIELDED = re.compile(r"([\dE]+)(?:\(([B123])\))?")
_STEAL = re.compile(r"(SB(?!1)|CS(?!1)|PO(?!H))([123H])((?:\([^)]*\))*)")
_ADVANCE = re.compile(r"([B123])([-X])([123H])([^;]*)")
_PUT_OUT = re.compile(r"\((\d+)[/)]")
_ERROR = re.compile(r"\(\d*E(\d)?")


class Move(NamedTuple):
    runner: int
    """The base that he began on."""
    base: int
    """The one that he reached, or was put out at."""
    out: bool = False
    fielders: str = ""
    """The positions that put him out, in order. Two nines mean that they are not known."""
    error: str = ""
    """The position whose error helped him."""


class Running(NamedTuple):
    moves: tuple[Move, ...]
    """The leading runner's first."""
    outs: int
    runs: int
    bases: tuple[int, int, int]
    """For first, second and third after the play: the base that its runner began on, or NOBODY."""


@lru_cache(maxsize=1 << 15)
def read_running(event: str, advances: str) -> Running:
    """`event` is without its modifiers. An advance that is written overrules one that is implied."""
    by_runner = {move.runner: move for move in (*_implied(event), *_written(advances))}
    moves = tuple(sorted(by_runner.values(), reverse=True))
    standing = {base: base for base in (1, 2, 3) if base not in by_runner}
    standing |= {move.base: move.runner for move in moves if not move.out}
    return Running(
        moves=moves,
        outs=sum(move.out for move in moves),
        runs=sum(move.base == HOME and not move.out for move in moves),
        bases=(standing.get(1, NOBODY), standing.get(2, NOBODY), standing.get(3, NOBODY)),
    )


@lru_cache(maxsize=1 << 12)
def _implied(event: str) -> tuple[Move, ...]:
    steals = [_steal(kind, _BASES[base], notes) for kind, base, notes in _STEAL.findall(event)]
    if event.startswith("K"):
        return Move(BATTER, 1, out=True, fielders="2"), *steals
    if award := _AWARDS.match(event):
        return Move(BATTER, _AWARDED[str(award.lastgroup)]), *steals
    return _fielded(event) if _FIELDED.match(event) else tuple(steals)


def _fielded(event: str) -> tuple[Move, ...]:
    """`64(1)3` puts out the runner from first and then the batter. With no out of his own, he is safe."""
    moves = [Move(BATTER, 1)]
    for fielders, runner in _FIELDED.findall(event):
        base = _BASES[runner or "B"]
        _, erred, position = fielders.partition("E")
        moves.append(
            Move(base, base + 1, error=position[:1]) if erred else Move(base, base + 1, True, fielders)
        )
    return tuple(moves)


def _steal(kind: str, base: int, notes: str) -> Move:
    """A steal names the base that was run for, and a pick-off the one that was left."""
    return _move(base if kind == "PO" else base - 1, base, notes, played_on=kind != "SB")


@lru_cache(maxsize=1 << 13)
def _written(advances: str) -> tuple[Move, ...]:
    return tuple(
        _move(_BASES[runner], _BASES[base], notes, played_on=mark == "X")
        for runner, mark, base, notes in _ADVANCE.findall(advances)
    )


def _move(runner: int, base: int, notes: str, *, played_on: bool) -> Move:
    """`2XH(92)` is out at home. An error undoes the out in `2XH(9E2)`, but not in `2XH(E9)(92)`."""
    put_out, error = _PUT_OUT.search(notes), _ERROR.search(notes)
    if played_on and (put_out or not error):
        return Move(runner, base, True, put_out[1] if put_out else "")
    return Move(runner, base, error=error[1] or "" if error else "")
