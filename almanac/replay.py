"""One game, play by play, with the chance of winning after each."""

from collections import defaultdict
from typing import Any

import polars as pl
from msgspec import Struct
from msgspec.structs import replace

from almanac import CREDIT
from almanac.edition import Edition, Game
from almanac.pitches import Pitch, read_pitches
from almanac.win_probability import Rules, situations
from almanac.words import POSITIONS, describe, remark
from sports.baseball.accounts import PINCH_HITTER, PINCH_RUNNER, PITCHER
from sports.baseball.plays import read_play

_SIDES = ("away", "home")


class State(Struct, frozen=True):
    outs: int
    runners: list[str | None]
    """On first, second and third."""
    away_runs: int
    home_runs: int
    p_home: float


class Play(State, frozen=True):
    """The fields of a `State` are as the play left them."""

    number: int
    inning: int
    half: str
    """`top` or `bottom`."""
    batting: str
    """`away` or `home`. Now and then the home club bats first."""
    batter: str
    pitcher: str
    text: str
    event: str
    """In Retrosheet's notation."""
    wpa: float
    """Win probability added, for the side at bat."""
    leverage: float
    before: State
    count: tuple[int, int] | None
    """Balls and strikes before the last pitch, if they were recorded."""
    pitches: list[Pitch]
    """Those since the last play, which may have been a steal with the same batter up."""
    changes: list[str]
    """The substitutions that came before it."""
    remark: str


class Replay(Struct, frozen=True):
    game: Game
    plays: list[Play]
    missing: str | None = None
    """Why there are no plays."""
    credit: str = CREDIT


class _Lineups:
    """Who is where, as the game goes on."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self._names = dict(rows.select("player", "name").iter_rows())
        self._waiting = defaultdict(list)
        for play, *place in rows.select("play", "name", "side", "slot", "position").iter_rows():
            self._waiting[play].append(place)
        self._slots: dict[tuple[int, int], str] = {}
        self.fielders: tuple[dict[int, str], dict[int, str]] = {}, {}
        self.change(-1)

    def name(self, player: str | None) -> str | None:
        return player and self._names.get(player, player)

    def change(self, plays_made: int) -> list[str]:
        return [self._enter(*place) for place in self._waiting[plays_made]]

    def _enter(self, name: str, side: int, slot: int, position: int) -> str:
        replaced = self._slots.get((side, slot), name)
        self._slots[side, slot] = self.fielders[side][position] = name
        if position == PITCHER:
            return f"{name} comes in to pitch."
        if position in (PINCH_HITTER, PINCH_RUNNER):
            verb = "bats" if position == PINCH_HITTER else "runs"
            return f"{name} {verb} for {replaced}." if replaced != name else f"{name} {verb}."
        return (
            f"{name} is now the {POSITIONS[position][1] if position in POSITIONS else 'designated hitter'}."
        )


def replay(edition: Edition, game: Game) -> Replay:
    if not game.stored_in:
        return Replay(game, [], _why_missing(edition, game))
    rules = {name: [getattr(game, name)] for name in ("id", "year", *Rules._fields)}
    rows = (
        edition.chain(game.year).rate(situations(edition.rows("plays", game), pl.DataFrame(rules))).to_dicts()
    )
    result = 0.5 if game.home_runs == game.away_runs else float(game.home_runs > game.away_runs)
    chances = [row["p_before"] for row in rows[1:]] + [result]
    lineups = _Lineups(edition.rows("lineups", game))
    plays = [
        _play(row, previous, chance, lineups)
        for row, previous, chance in zip(rows, [None, *rows], chances, strict=False)
    ]
    if not _ends_by_the_rules(game, plays[-1]):
        plays[-1] = replace(plays[-1], wpa=0.0)
    return Replay(game, plays)


def _ends_by_the_rules(game: Game, last: Play) -> bool:
    """Otherwise rain or darkness settled it, and the last play does not deserve the credit."""
    lead = (last.home_runs - last.away_runs) * (1 if last.batting == "home" else -1)
    lost, walked_off = last.outs == 3 and lead < 0, last.half == "bottom" and lead > 0
    return last.inning >= (game.scheduled_innings or 0) and (lost or walked_off)


def _play(row: dict[str, Any], previous: dict[str, Any] | None, chance: float, lineups: _Lineups) -> Play:
    side, count = row["side"], row["count"]
    changes = lineups.change(row["number"] - 1)
    names = [lineups.name(row[place]) for place in ("batter", "first", "second", "third")]
    pitches = read_pitches(row["pitches"])
    goes_on = previous and previous["result"] is None and previous["half"] == row["half"]
    earlier = read_pitches(previous["pitches"]) if previous and goes_on else []
    outs = min(row["outs"] + row["outs_made"], 3)
    standing = [(*names, None)[began] for began in read_play(row["event"]).running.bases]
    return Play(
        outs=outs,
        runners=standing if outs < 3 else [None] * 3,
        away_runs=row["away_runs"] + row["runs"] * (side == 0),
        home_runs=row["home_runs"] + row["runs"] * (side == 1),
        p_home=round(chance, 6),
        number=row["number"],
        inning=row["inning"],
        half=("top", "bottom")[row["half"] % 2],
        batting=_SIDES[side],
        batter=names[0] or "",
        pitcher=lineups.name(row["pitcher"]) or "",
        text=describe(row["event"], [name or "A runner" for name in names], lineups.fielders[1 - side]),
        event=row["event"],
        wpa=round((chance - row["p_before"]) * (2 * side - 1), 6),
        leverage=round(row["leverage"], 2),
        before=State(row["outs"], names[1:], row["away_runs"], row["home_runs"], round(row["p_before"], 6)),
        count=(int(count[0]), int(count[1])) if len(count) == 2 and count.isdecimal() else None,
        pitches=pitches[len(earlier) :],
        changes=changes,
        remark=remark(row["comment"], for_readers=True),
    )


def _why_missing(edition: Edition, game: Game) -> str:
    if edition.coverage.built:
        return "The almanac has no plays for it: Retrosheet had published none, or the build left them out."
    known = "has this game's plays" if game.tension is not None else "has the plays of most games since 1912"
    return (
        f"Only a few replays ship with Stakebook. Retrosheet {known}: run trader almanac build to get them."
    )
