"""Retrosheet's account of a game, followed play by play: the runners, outs, runs and substitutions."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from sports.baseball.plays import read_play
from sports.baseball.retrosheet_zips import game_records
from wire.omissions import LeaveOut, refuse

PITCHER, PINCH_HITTER, PINCH_RUNNER = 1, 11, 12
PLAY_FIELDS = (
    *("inning", "side", "batter", "pitcher", "count", "pitches", "event", "result"),
    *("outs", "first", "second", "third", "away_runs", "home_runs", "outs_made", "runs", "bases_after"),
)
"""Side 0 is the visitors. From `outs` to `home_runs` they are as the play began. `bases_after` is 1, 2
and 4 for a runner on first, second and third, added up."""
LINEUP_FIELDS = ("play", "player", "name", "side", "slot", "position")
"""`play` is how many plays had been made when he took that place. A starter's is -1."""

_Runner = str | None
_Play = tuple[
    int, int, str, str, str, str, str, int | None, int, _Runner, _Runner, _Runner, int, int, int, int, int
]
_Place = tuple[int, str, str, int, int, int]


class Account(NamedTuple):
    """Its rows are plain tuples, which are several times quicker to make than named ones."""

    id: str
    day: date
    file: str
    info: dict[str, str]
    score: tuple[int, int]
    plays: list[_Play]
    lineups: list[_Place]
    comments: dict[int, str]
    """By how many plays had been made."""


def read_accounts(events: bytes, leave_out: LeaveOut = refuse) -> Iterator[Account]:
    """The games in `YYYYeve.zip` or `YYYYpost.zip`, as they are filed."""
    for file, record in game_records(events):
        lines = record.splitlines()
        try:
            yield _account(file, lines)
        except (ValueError, LookupError) as error:
            leave_out(f"game {lines[0][3:15]} in {file}: {error}")


def _account(file: str, lines: list[str]) -> Account:
    game = lines[0][3:15]
    info: dict[str, str] = {}
    plays: list[_Play] = []
    lineups: list[_Place] = []
    comments: dict[int, str] = {}
    slots: dict[tuple[int, int], str] = {}
    pitchers, score = ["", ""], [0, 0]
    bases: list[_Runner] = [None, None, None]
    placed: list[_Runner] = [None, None, None]
    half, inning, side, outs = ("", ""), 0, 0, 0
    for line in lines:
        row = line.split(",", 6)
        kind = row[0]
        if kind == "play":
            _, written_inning, written_side, batter, count, pitches, event = row
            if event[:2] == "NP":
                continue
            if half != (written_inning, written_side):
                half, inning, side, outs = (
                    (written_inning, written_side),
                    _number(row[1], 99),
                    _number(row[2], 1),
                    0,
                )
                bases, placed = placed, [None, None, None]
            result, _, runs, (_, outs_made, _, (to_first, to_second, to_third)) = read_play(event)
            first, second, third = bases
            began = batter, first, second, third, None
            bases = [began[to_first], began[to_second], began[to_third]]
            occupied = (1 if bases[0] else 0) + (2 if bases[1] else 0) + (4 if bases[2] else 0)
            plays.append((
                inning, side, batter, pitchers[1 - side], count, pitches, event, result,
                outs, first, second, third, score[0], score[1], outs_made, runs, occupied,
            ))  # fmt: skip
            outs += outs_made
            score[side] += runs
        elif kind == "start" or kind == "sub":
            place = _place(line, len(plays) if kind == "sub" else -1)
            lineups.append(place)
            _, player, _, club, slot, position = place
            if position == PITCHER:
                pitchers[club] = player
            replaced, slots[club, slot] = slots.get((club, slot)), player
            for runners in (bases, placed) if replaced else ():
                if replaced in runners:
                    runners[runners.index(replaced)] = player
        elif kind == "info":
            info[row[1]] = row[2].strip('" ') if len(row) > 2 else ""
        elif kind == "com":
            comments[len(plays)] = comments.get(len(plays), "") + line[4:].strip('" ') + "\n"
        elif kind == "radj":
            placed[int(row[2]) - 1] = row[1]
    if not plays:
        raise ValueError("it has no plays")
    return Account(
        game, date.fromisoformat(game[3:11]), file, info, (score[0], score[1]), plays, lineups, comments
    )


def _number(text: str, most: int) -> int:
    if not 0 <= (number := int(text)) <= most:
        raise ValueError(f"it has {number} where the most is {most}")
    return number


def _place(line: str, play: int) -> _Place:
    """The name is quoted, and may hold a comma."""
    _, player, rest = line.split(",", 2)
    name, side, slot, position = rest.rstrip(", ").rsplit(",", 3)
    return play, player, name.strip('" '), _number(side, 1), _number(slot, 99), _number(position, 99)
