"""Retrosheet's play-by-play and game logs, from the bytes of the zips that it publishes."""

import csv
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from sports.baseball.clubs import BY_RETROSHEET
from sports.baseball.parks import VENUES
from sports.baseball.plays import count_pitches, read_play
from sports.baseball.records import (
    Batting,
    FinishedGame,
    Matchup,
    PlateAppearance,
    Team,
    Weather,
    name_key,
)
from wire.errors import Malformed

MAX_DOWNLOAD = 32 << 20
MAX_UNPACKED = 128 << 20
"""Bytes. A season's play-by-play is under 3 MB zipped and 13 MB unpacked."""

_EVENTS = r"\.E[VD][ANFE]$"
_SUSPENDED = re.compile(r"suspended,(\d{8})")
_REMARK = re.compile(r'\ncom,(?!"?suspended,).*')
"""Free text, whose quotes do not always pair up. One left open would swallow the plays after it."""
_OUTWARD = {
    "tocf": 1.0,
    "tolf": 0.7,
    "torf": 0.7,
    "ltor": 0.0,
    "rtol": 0.0,
    "fromlf": -0.7,
    "fromrf": -0.7,
    "fromcf": -1.0,
}


class _Logged(NamedTuple):
    """What the game log has and the play-by-play lacks."""

    ended: Mapping[str, date]
    """By game id, for suspended games."""
    umpires: Mapping[str, str]
    """`name_key` by Retrosheet id."""


class _Player(NamedTuple):
    id: int
    bats: str
    throws: str


class _Roster(dict[str, _Player]):
    """By Retrosheet id. Somebody missing from the roster files is taken to be right-handed."""

    def __init__(self, events: bytes, players: Mapping[str, int]) -> None:
        self._players = players
        for _, rows in _members(events, r"\.ROS$"):
            self.update((row[0], self._player(row[0], row[3], row[4])) for row in rows if len(row) > 4)

    def __missing__(self, key: str) -> _Player:
        return self._player(key, "R", "R")

    def _player(self, key: str, bats: str, throws: str) -> _Player:
        return _Player(self._players.get(key) or _stand_in(key), bats, throws)


def read_games(events: bytes, log: bytes, players: Mapping[str, int]) -> list[FinishedGame]:
    """The games in `YYYYeve.zip` or `YYYYpost.zip`, in the order that they ended.

    `log` is that year's `glYYYY.zip`, and `players` gives MLBAM ids by Retrosheet id.
    """
    logged, roster = _read_log(log), _Roster(events, players)
    games = []
    for name, rows in _members(events, _EVENTS):
        starts = [at for at, row in enumerate(rows) if row[0] == "id"]
        for start, end in zip(starts, [*starts[1:], None], strict=False):
            try:
                games.append(_game(rows[start:end], roster, logged, postseason=name.upper().endswith("E")))
            except (ValueError, LookupError) as error:
                raise Malformed(f"Retrosheet's {name} has a bad game, {rows[start][-1]}: {error!r}") from None
    if not games:
        raise Malformed("A Retrosheet play-by-play archive holds no games.")
    return sorted(games, key=lambda game: (game.ended, game.id))


def read_planned(schedule: bytes) -> Counter[tuple[str, str]]:
    """The games of a `YYYYSKED.zip`, by visitor and host. Only some years' files have a header."""
    rows = [row for _, rows in _members(schedule, r"\.(csv|txt)$") for row in rows if row[0].isdecimal()]
    try:
        return Counter(
            (BY_RETROSHEET[row[3]].abbreviation, BY_RETROSHEET[row[6]].abbreviation) for row in rows
        )
    except LookupError:
        raise Malformed("Retrosheet's schedule has a row without two clubs that we know.") from None


def _read_log(log: bytes) -> _Logged:
    ended, umpires = {}, {}
    for name, rows in _members(log, r"GL\w+\.TXT$"):
        try:
            for row in rows:
                umpires[row[77]] = name_key(row[78]) if row[77] else ""
                if row[13]:
                    ended[row[6] + row[0] + row[1]] = date.fromisoformat(row[13][:8])
        except (ValueError, IndexError) as error:
            raise Malformed(f"Retrosheet's {name} is not a game log: {error}") from None
    if not umpires:
        raise Malformed("A Retrosheet game log archive holds no games.")
    return _Logged(ended, umpires)


def _members(archive: bytes, pattern: str) -> Iterator[tuple[str, list[list[str]]]]:
    """The name and rows of each file whose name matches, in either case."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            if sum(member.file_size for member in opened.infolist()) > MAX_UNPACKED:
                raise Malformed(f"A Retrosheet archive unpacks to more than {MAX_UNPACKED >> 20} MB.")
            for name in opened.namelist():
                if re.search(pattern, name, re.IGNORECASE):
                    lines = _REMARK.sub("", opened.read(name).decode("latin-1")).splitlines()
                    yield name, list(filter(None, csv.reader(lines)))
    except (zipfile.BadZipFile, zlib.error, EOFError, csv.Error) as error:
        raise Malformed(f"A Retrosheet archive cannot be read: {error}") from None


def _game(rows: list[list[str]], roster: _Roster, logged: _Logged, *, postseason: bool) -> FinishedGame:
    game_id = rows[0][1]
    head = list(takewhile(lambda row: row[0] != "play", rows))
    info = {row[1]: row[2] for row in head if row[0] == "info" and len(row) > 2}
    starts = [row for row in head if row[0] == "start"]
    matchup = Matchup(
        day=date.fromisoformat(game_id[3:11]),
        number=int(game_id[11]),
        away=_team(info["visteam"], [row for row in starts if row[3] == "0"], roster),
        home=_team(info["hometeam"], [row for row in starts if row[3] == "1"], roster),
        park=VENUES.get(info["site"]) or _stand_in(info["site"]),
        night=info.get("daynight") != "day",
        innings=int(info.get("innings", 9)),
        postseason=postseason,
        home_bats_first=info.get("htbf") == "true",
        weather=_weather(info),
        umpire=logged.umpires.get(info.get("umphome", ""), ""),
    )
    away, home = _batting(rows, roster)
    ended = _resumed(rows) if postseason else logged.ended.get(game_id)
    return FinishedGame(id=game_id, matchup=matchup, ended=ended or matchup.day, away=away, home=home)


def _team(code: str, starts: list[list[str]], roster: _Roster) -> Team:
    """A start record is: player, name, side, batting slot (0 for a pitcher with a DH), position."""
    order = {int(row[4]): roster[row[1]].id for row in starts}
    positions = {int(row[5]): roster[row[1]].id for row in starts}
    club = BY_RETROSHEET[code].abbreviation if code in BY_RETROSHEET else code
    return Team(club=club, starter=positions[1], lineup=tuple(order[slot] for slot in range(1, 10)))


def _batting(rows: list[list[str]], roster: _Roster) -> tuple[Batting, Batting]:
    """A play record is: inning, side at bat, batter, count, pitches, play."""
    appearances: dict[str, list[PlateAppearance]] = {"0": [], "1": []}
    runs = {"0": 0, "1": 0}
    facing: dict[str, _Player] = {}
    unusual_hand: dict[str, str] = {}
    for row in rows:
        kind = row[0]
        if kind == "play":
            _, inning, side, key, _, pitches, text = row
            result, contact, scored = read_play(text)
            runs[side] += scored
            if result is None:
                continue
            batter, pitcher = roster[key], facing[side]
            bats, throws = batter.bats, pitcher.throws
            if unusual_hand:
                bats, throws = unusual_hand.pop("badj", bats), unusual_hand.pop("padj", throws)
            throws_left = throws == "L"
            bats_left = not throws_left if bats == "B" else bats == "L"
            appearances[side].append(
                PlateAppearance(
                    batter.id,
                    pitcher.id,
                    result,
                    contact,
                    int(inning),
                    count_pitches(pitches),
                    bats_left,
                    throws_left,
                )
            )
        elif kind in ("start", "sub") and int(row[5]) == 1:
            facing["1" if row[3] == "0" else "0"] = roster[row[1]]
        elif kind in ("badj", "padj"):
            unusual_hand[kind] = row[2]
    return Batting(runs["0"], tuple(appearances["0"])), Batting(runs["1"], tuple(appearances["1"]))


def _resumed(rows: list[list[str]]) -> date | None:
    """The season's log lacks the postseason, where a comment gives the day that a game went on."""
    found = [match[1] for row in rows if row[0] == "com" and (match := _SUSPENDED.match(row[1]))]
    return date.fromisoformat(found[-1]) if found else None


def _weather(info: Mapping[str, str]) -> Weather:
    """An unknown temperature is written as 0, and an unknown wind speed as -1."""
    temperature, speed = info.get("temp", ""), info.get("windspeed", "")
    outward = 0.0 if speed == "0" else _OUTWARD.get(info.get("winddir", ""))
    return Weather(
        temperature=int(temperature) or None if temperature.isdecimal() else None,
        wind_out=round(int(speed) * outward, 1) if speed.isdecimal() and outward is not None else None,
    )


def _stand_in(code: str) -> int:
    """A lasting id for a player or park that MLB's id is not known for. Real ids are positive."""
    return -1 - zlib.crc32(code.encode()) // 2
