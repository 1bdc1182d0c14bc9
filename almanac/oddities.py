"""Rare feats, found in the plays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl

from almanac.words import listed, remark
from sports.baseball.moves import BATTER
from sports.baseball.plays import read_play
from sports.baseball.records import Result

HITS = (Result.SINGLE, Result.DOUBLE, Result.TRIPLE, Result.HOME_RUN)
_FULL_GAME = 27
_FIELDING = (1 - pl.col("side")).cast(pl.Int16)
_LAST = pl.col("number", "inning").last()
_PLAYERS = pl.List(pl.String)
ODDITIES = pl.Schema(
    {
        "game": pl.String,
        "number": pl.Int16,
        "inning": pl.Int16,
        "side": pl.Int16,
        "kind": pl.String,
        "who": pl.String,
    }
)


class Kind(NamedTuple):
    title: str
    meaning: str
    limits: str
    """What the records cannot show."""
    find: Callable[[pl.DataFrame, pl.DataFrame], pl.DataFrame]
    """From plays and line-ups: the play that completed each, and the side and players who did it."""
    of_one_inning: bool = False


def find_oddities(plays: pl.DataFrame, lineups: pl.DataFrame) -> pl.DataFrame:
    """`who` is the players' names, or else what the scorer wrote."""
    found = []
    for key, kind in KINDS.items():
        for each in kind.find(plays, lineups).iter_rows(named=True):
            names = dict(lineups.filter(game=each["game"]).select("player", "name").iter_rows())
            who = listed([names.get(player, player) for player in each["players"]]) or remark(
                each.get("comment")
            )
            found.append(each | {"kind": key, "who": who})
    return pl.DataFrame(found, ODDITIES)


def _unassisted_triple_plays(plays: pl.DataFrame, lineups: pl.DataFrame) -> pl.DataFrame:
    def fielder(play: dict[str, Any]) -> list[str] | None:
        handled = {move.fielders for move in read_play(play["event"]).running.moves if move.out}
        if len(handled) > 1 or len(position := handled.pop()) != 1:
            return None
        held = lineups.filter(game=play["game"], side=1 - play["side"], position=int(position))
        return held.filter(pl.col("play") < play["number"])["player"].tail(1).to_list()

    triple = plays.filter(outs_made=3)
    players = pl.Series(map(fielder, triple.iter_rows(named=True)), dtype=_PLAYERS)
    return triple.with_columns(players=players, side=_FIELDING).drop_nulls("players")


def _hidden_ball_tricks(plays: pl.DataFrame, lineups: pl.DataFrame) -> pl.DataFrame:
    """The comment says who did it. The notation names only the last to hold the ball."""
    comment = pl.col("comment").str.replace_all("\n", " ")
    doubted = comment.str.contains(r"(?i)(tried|attempt\w*)( \w+){0,3} hidden|hidden.ball( trick)?\?")
    called = plays.drop_nulls("comment").filter(comment.str.contains("(?i)hidden.ball"), ~doubted)
    on_the_bases = (pl.col("outs_made") > 0) & pl.col("event").str.contains(r"X|\(")
    return called.filter(on_the_bases).with_columns(players=pl.lit([], _PLAYERS), side=_FIELDING)


def _immaculate_innings(plays: pl.DataFrame, lineups: pl.DataFrame) -> pl.DataFrame:
    pitches = pl.col("pitches").str.replace_all(r"[+*.123>N]", "")
    three_strikes = (pl.col("result") == Result.STRIKEOUT) & pitches.str.contains("^[CFKLMOQRST]{3}$")
    halves = (
        plays.drop_nulls("result")
        .with_columns(clean=three_strikes & (pl.col("outs_made") == 1))
        .group_by("game", "inning", "side")
        .agg(pl.col("number").last(), pl.col("clean").all(), pl.len(), players=pl.col("pitcher").unique())
    )
    return halves.filter("clean", pl.col("players").list.len() == 1, len=3).with_columns(side=_FIELDING)


def _no_hitters(plays: pl.DataFrame, lineups: pl.DataFrame) -> pl.DataFrame:
    hits = plays.filter(pl.col("result").is_in(HITS)).select("game", "side").unique()
    sides = (
        plays.join(hits, ["game", "side"], "anti", maintain_order="left")
        .group_by("game", "side")
        .agg(
            _LAST,
            "event",
            outs=pl.col("outs_made").sum(),
            players=pl.col("pitcher").unique(maintain_order=True),
        )
    )
    return sides.filter(pl.col("outs") >= _FULL_GAME).with_columns(side=_FIELDING)


def _perfect_games(plays: pl.DataFrame, lineups: pl.DataFrame) -> pl.DataFrame:
    def reached(event: str) -> bool:
        return any(move.runner == BATTER and not move.out for move in read_play(event).running.moves)

    hitless = _no_hitters(plays, lineups)
    perfect = [not any(map(reached, events)) for events in hitless["event"]]
    return hitless.filter(pl.Series(perfect, dtype=pl.Boolean))


def _cycles(plays: pl.DataFrame, lineups: pl.DataFrame) -> pl.DataFrame:
    firsts = plays.filter(pl.col("result").is_in(HITS)).unique(
        ["game", "batter", "result"], keep="first", maintain_order=True
    )
    batters = firsts.group_by("game", "side", "batter").agg(_LAST, pl.len())
    return batters.filter(len=len(HITS)).with_columns(players=pl.concat_list("batter"))


KINDS = {
    "unassisted-triple-plays": Kind(
        "Unassisted triple plays",
        "One fielder makes all three outs, and nobody else touches the ball.",
        "In many old games the fielders were not written down, and such a triple play cannot be told apart.",
        _unassisted_triple_plays,
        of_one_inning=True,
    ),
    "perfect-games": Kind(
        "Perfect games",
        "Nine innings or more, and no batter reaches base.",
        "A game that was cut short, or was spoiled in extra innings, is not counted.",
        _perfect_games,
    ),
    "hidden-ball-tricks": Kind(
        "Hidden-ball tricks",
        "A fielder keeps the ball out of sight, and tags the runner who strays.",
        "The notation has no mark for it. These are the outs on the bases that a scorer's comment calls one, "
        "so every trick that drew no comment is missing.",
        _hidden_ball_tricks,
        of_one_inning=True,
    ),
    "immaculate-innings": Kind(
        "Immaculate innings",
        "Three batters, nine pitches, three strikeouts.",
        "Pitches were seldom recorded before 1988, so most earlier ones cannot be seen.",
        _immaculate_innings,
        of_one_inning=True,
    ),
    "no-hitters": Kind(
        "No-hitters",
        "Nine innings or more without a hit, by one pitcher or several. Perfect games are among them.",
        "Seven-inning games, and losses in which the home club did not bat in the ninth, are not counted. "
        "Whether a ball was a hit or an error is the scorer's word.",
        _no_hitters,
    ),
    "cycles": Kind(
        "Cycles",
        "A single, a double, a triple and a home run by one batter in one game.",
        "In a game that was deduced from newspapers, the order of the four hits may be a guess.",
        _cycles,
    ),
}
