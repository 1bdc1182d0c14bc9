"""The real 2026 season to 21 August, as PARTIAL records, for tests and evaluation only.

Dates, clubs, parks, scores and starters are real in every game, and line-ups where they were collected.
From 20 May to 21 July the plate appearances are real too (Statcast), with contact judged from the launch
angle. In other games they are rebuilt from the starter's line and the team's totals: the batters, and the
relievers, are one stand-in for each club; innings are approximate, hands and contact unknown; and after
22 July only the starter's are there. No game has weather, an umpire or true pitch counts.
"""

import csv
import gzip
from bisect import bisect
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from sports.baseball.clubs import BY_ABBREVIATION, BY_TEAM_ID
from sports.baseball.records import Batting, Contact, FinishedGame, Matchup, PlateAppearance, Result, Team
from sports.baseball.statsapi_feed import RESULTS
from sports.baseball.statsapi_parts import archive_id
from trader.simulator.mlb import League

PITCHES = 4
ANY_BATTER, ANY_RELIEVER = 9_100_000, 9_200_000
LENGTH = timedelta(hours=3)


class Played(NamedTuple):
    pk: int
    start: datetime
    game: FinishedGame
    names: dict[int, str]


def partial_games(shared):
    """The 1,934 FinishedGames, in the archive's order."""
    return sorted((each.game for each in played(shared)), key=lambda game: (game.ended, game.id))


def partial_league(shared, now):
    """A simulated Stats API as of `now`. Later games have their true starters, and no line-ups.

    Who was on each roster that day was not collected, so it serves none.
    """
    league = League()
    league.rosters = dict.fromkeys(BY_ABBREVIATION)
    for pk, start, game, names in played(shared):
        matchup = game.matchup
        if start > now:
            matchup = replace(
                matchup, away=replace(matchup.away, lineup=()), home=replace(matchup.home, lineup=())
            )
        listed = league.add_matchup(matchup, start, pk)
        league.names |= names
        if start + LENGTH <= now:
            listed.finish(game.away, game.home)
        elif start <= now:
            listed.begin()
    return league


@cache
def played(shared):
    folder = shared / "data" / "season-2026"
    starters, boxes, lineups = (
        {(row["game_pk"], row["side"]): row for row in _rows(folder / f"{name}.csv.gz")}
        for name in ("starters", "team_box", "lineups")
    )
    tracked = defaultdict(list)
    for row in _rows(shared / "data" / "statcast" / "pa_2026.csv.gz"):
        if row["events"] in RESULTS:
            tracked[row["game_pk"], "away" if row["inning_topbot"] == "Top" else "home"].append(row)

    def team(row, side):
        order = lineups.get((row["game_pk"], side))
        return Team(
            club=BY_TEAM_ID[int(row[f"{side}_team_id"])].abbreviation,
            starter=int(starters[row["game_pk"], side]["starter_id"]),
            lineup=tuple(int(order[f"bat_{slot}"]) for slot in range(1, 10)) if order else (),
        )

    def batting(row, side, other):
        key = row["game_pk"], side
        turns = [_tracked(turn) for turn in sorted(tracked[key], key=lambda turn: int(turn["at_bat_number"]))]
        turns = turns or _rebuilt(
            starters[row["game_pk"], other], boxes.get(key), int(row[f"{side}_team_id"])
        )
        return Batting(int(row[f"{side}_score"]), tuple(turns))

    games = []
    for row in _rows(folder / "games.csv.gz"):
        if row["status"] == "Scheduled":
            continue
        matchup = Matchup(
            day=date.fromisoformat(row["official_date"]),
            number=0 if row["double_header"] == "N" else int(row["game_number"]),
            away=team(row, "away"),
            home=team(row, "home"),
            park=int(row["venue_id"]),
            night=row["day_night"] == "night",
        )
        game = FinishedGame(
            id=archive_id(matchup),
            matchup=matchup,
            ended=matchup.day,
            away=batting(row, "away", "home"),
            home=batting(row, "home", "away"),
        )
        pair = (starters[row["game_pk"], side] for side in ("away", "home"))
        names = {int(line["starter_id"]): line["starter_name"] for line in pair}
        games.append(Played(int(row["game_pk"]), datetime.fromisoformat(row["game_date"]), game, names))
    return games


def _rows(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _tracked(row):
    result, contact = RESULTS[row["events"]], Contact.NONE
    if row["launch_angle"] and (result is Result.OUT or Result.SINGLE <= result <= Result.HOME_RUN):
        flights = (Contact.GROUND, Contact.LINE, Contact.FLY, Contact.POP)
        contact = flights[bisect((10, 25, 50), float(row["launch_angle"]))]
    batter, pitcher, inning = (int(row[column]) for column in ("batter", "pitcher", "inning"))
    return PlateAppearance(
        batter, pitcher, result, contact, inning, PITCHES, row["stand"] == "L", row["p_throws"] == "L"
    )


def _rebuilt(line, box, batting_team):
    """`line` is the opposing starter's, and `box` the batting team's."""
    faced, outs, k, walks, hit, homers = (
        int(line[column]) for column in ("batters_faced", "outs", "k", "bb", "hbp", "hr")
    )
    hits = int(float(line["h"])) if line["h"] else max(homers, faced - outs - walks - hit)
    start = _tally(faced - walks - hit, hits, homers, k, walks) + Counter({Result.HIT_BY_PITCH: hit})
    relief = Counter()
    if box:
        relief = _tally(*(int(box[column]) for column in ("ab", "h", "hr", "so", "bb"))) - start
        for extra, column in ((Result.DOUBLE, "2b"), (Result.TRIPLE, "3b")):
            for _ in range(int(box[column])):
                part = max(start, relief, key=lambda part: part[Result.SINGLE])
                part.update({Result.SINGLE: -1, extra: 1})
    turns = [(int(line["starter_id"]), result) for result in start.elements()]
    turns += [(ANY_RELIEVER + int(line["team_id"]), result) for result in relief.elements()]
    batter = ANY_BATTER + batting_team
    return [
        PlateAppearance(
            batter, pitcher, result, Contact.NONE, min(9, 1 + at * 9 // 38), PITCHES, False, False
        )
        for at, (pitcher, result) in enumerate(turns)
    ]


def _tally(at_bats, hits, homers, strikeouts, walks):
    return Counter(
        {
            Result.OUT: at_bats - hits - strikeouts,
            Result.STRIKEOUT: strikeouts,
            Result.WALK: walks,
            Result.SINGLE: hits - homers,
            Result.HOME_RUN: homers,
        }
    )
