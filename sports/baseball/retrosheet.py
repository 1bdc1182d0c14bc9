"""Retrosheet's play-by-play and game logs, from the bytes of the zips that it publishes."""

import csv
import re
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
from sports.baseball.retrosheet_zips import game_records, unpack
from wire.errors import Malformed
from wire.omissions import LeaveOut, refuse

_LOG_FIELDS = 161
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

    scores: dict[str, tuple[int, int]]
    """By game id, the visitors' first."""
    ended: dict[str, date]
    """By game id, for suspended games."""
    umpires: dict[str, str]
    """`name_key` by Retrosheet id."""


class _Player(NamedTuple):
    id: int
    bats: str
    throws: str


class _Roster(dict[str, _Player]):
    """By Retrosheet id. Somebody missing from the roster files is taken to be right-handed."""

    def __init__(self, events: bytes, players: Mapping[str, int]) -> None:
        self._players = players
        rows = _lines(events, r"\.ROS$")
        self.update((row[0], self._player(row[0], row[3], row[4])) for row in rows if len(row) > 4)

    def __missing__(self, key: str) -> _Player:
        return self._player(key, "R", "R")

    def _player(self, key: str, bats: str, throws: str) -> _Player:
        return _Player(self._players.get(key) or _stand_in(key), bats, throws)


def read_games(
    events: bytes, log: bytes, players: Mapping[str, int], leave_out: LeaveOut = refuse
) -> list[FinishedGame]:
    """The games in `YYYYeve.zip` or `YYYYpost.zip`, in the order that they ended.

    `log` is that year's `glYYYY.zip`, and `players` gives MLBAM ids by Retrosheet id.
    """
    logged, roster = _read_log(log, leave_out), _Roster(events, players)
    games = {}
    for name, record in game_records(events):
        lines = _REMARK.sub("", record).splitlines()
        try:
            rows = list(filter(None, csv.reader(lines, strict=True)))
            game = _game(rows, roster, logged, postseason=name.upper().endswith("E"))
        except (ValueError, LookupError, csv.Error) as error:
            leave_out(f"game {lines[0][3:15]} in {name}: {error}")
        else:
            games[game.id] = game
    if not games:
        raise Malformed("A Retrosheet play-by-play archive holds no games that can be read.")
    regular = {game.id for game in games.values() if not game.matchup.postseason}
    if regular and logged.scores and regular.isdisjoint(logged.scores):
        raise Malformed("Retrosheet's game log and its play-by-play are not of the same season.")
    return sorted(games.values(), key=lambda game: (game.ended, game.id))


def read_planned(schedule: bytes, leave_out: LeaveOut = refuse) -> Counter[tuple[str, str]]:
    """The games of a `YYYYSKED.zip`, by visitor and host. Only some years' files have a header."""
    planned: Counter[tuple[str, str]] = Counter()
    for row in _lines(schedule, r"\.(csv|txt)$"):
        if row[0].isdecimal():
            try:
                planned[BY_RETROSHEET[row[3]].abbreviation, BY_RETROSHEET[row[6]].abbreviation] += 1
            except LookupError:
                leave_out(f"a row of {row[0]} in Retrosheet's schedule, without two clubs that we know")
    return planned


def _read_log(log: bytes, leave_out: LeaveOut) -> _Logged:
    logged = _Logged({}, {}, {})
    for row in _lines(log, r"GL\w+\.TXT$"):
        try:
            if len(row) < _LOG_FIELDS or any(row[_LOG_FIELDS:]):
                raise ValueError(f"it has {len(row)} fields, not {_LOG_FIELDS}")
            game_id = row[6] + row[0] + row[1]
            logged.umpires[row[77]] = name_key(row[78]) if row[77] else ""
            if row[13]:
                logged.ended[game_id] = date.fromisoformat(row[13][:8])
            if row[9]:
                logged.scores[game_id] = int(row[9]), int(row[10])
        except ValueError as error:
            leave_out(f"a row of {row[0][:8]} in the game log: {error}")
    if not logged.umpires:
        raise Malformed("A Retrosheet game log archive holds no games.")
    return logged


def _lines(archive: bytes, pattern: str) -> Iterator[list[str]]:
    """Each line is read by itself, so a quote that is left open spoils no other."""
    for _, text in unpack(archive, pattern):
        for line in filter(None, text.splitlines()):
            yield next(csv.reader([line[: csv.field_size_limit()]]))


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
    if logged.scores.get(game_id, (away.runs, home.runs)) != (away.runs, home.runs):
        raise ValueError(f"its plays give {away.runs}-{home.runs}, which is not the game log's score")
    ended = logged.ended.get(game_id) if game_id in logged.scores and not postseason else _resumed(rows)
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
            if len(row) != 7:
                raise ValueError(f"the play {','.join(row)[:60]!r} does not have seven fields")
            _, inning, side, key, _, pitches, text = row
            result, contact, scored, _ = read_play(text)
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
