"""Games and rosters as the Stats API writes them, with the keys that a client needs and few others."""

from collections.abc import Mapping
from datetime import date, datetime
from functools import partial
from typing import Any

from sports.baseball.clubs import BY_ABBREVIATION
from sports.baseball.records import (
    ActiveRoster,
    Batting,
    Contact,
    FinishedGame,
    Matchup,
    PlateAppearance,
    Team,
    Weather,
)
from sports.baseball.statsapi_feed import CONTACTS, RESULTS

Json = dict[str, Any]

_EVENTS = {result: event for event, result in reversed(RESULTS.items())}
_TRAJECTORIES = {contact: name for name, contact in reversed(CONTACTS.items())}
_PITCHER = {"code": "1", "name": "Pitcher", "type": "Pitcher", "abbreviation": "P"}
_HITTER = {"code": "10", "name": "Designated Hitter", "type": "Hitter", "abbreviation": "DH"}
_STATES = {
    "S": ("Preview", "Scheduled"),
    "P": ("Preview", "Pre-Game"),
    "I": ("Live", "In Progress"),
    "U": ("Live", "Suspended"),
    "O": ("Final", "Game Over"),
    "F": ("Final", "Final"),
    "D": ("Final", "Postponed"),
    "C": ("Final", "Cancelled"),
}


def instant(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"


def schedule_row(
    game_pk: int, matchup: Matchup, start: datetime, code: str, names: Mapping[int, str]
) -> Json:
    person = partial(_person, names)
    sides = _sides(matchup)
    return {
        "gamePk": game_pk,
        "gameType": _game_type(matchup),
        "gameDate": instant(start),
        "officialDate": matchup.day.isoformat(),
        "status": _status(code) | {"startTimeTBD": False},
        "teams": {
            side: {"team": _club(team)} | ({"probablePitcher": person(team.starter)} if team.starter else {})
            for side, team in sides.items()
        },
        "lineups": {
            f"{side}Players": list(map(person, team.lineup)) for side, team in sides.items() if team.lineup
        },
        "venue": {"id": matchup.park},
        "weather": _weather(matchup.weather),
        "officials": _officials(matchup),
        "dayNight": "night" if matchup.night else "day",
        "scheduledInnings": matchup.innings,
        **_numbered(matchup),
    }


def schedule_date(day: date, rows: list[Json]) -> Json:
    return {"date": day.isoformat(), "totalGames": len(rows), "games": rows}


def feed(game_pk: int, game: FinishedGame, start: datetime, code: str = "F") -> Json:
    matchup, sides = game.matchup, _sides(game.matchup)
    plays = [*_plays(game.away, "top"), *_plays(game.home, "bottom")]
    return {
        "gamePk": game_pk,
        "gameData": {
            "game": {"pk": game_pk, "type": _game_type(matchup), **_numbered(matchup)},
            "datetime": {
                "dateTime": instant(start),
                "officialDate": matchup.day.isoformat(),
                "dayNight": "night" if matchup.night else "day",
            },
            "status": _status(code),
            "teams": {side: _club(team) for side, team in sides.items()},
            "venue": {"id": matchup.park},
            "weather": _weather(matchup.weather),
        },
        "liveData": {
            "plays": {"allPlays": sorted(plays, key=lambda play: play["about"]["inning"])},
            "linescore": {
                "scheduledInnings": matchup.innings,
                "teams": {"away": {"runs": game.away.runs}, "home": {"runs": game.home.runs}},
            },
            "boxscore": {
                "teams": {side: {"players": _players(team)} for side, team in sides.items()},
                "officials": _officials(matchup),
            },
        },
    }


def roster(team_id: int, active: ActiveRoster, names: Mapping[int, str]) -> Json:
    positions = dict.fromkeys(active.batters, _HITTER) | dict.fromkeys(active.pitchers, _PITCHER)
    status = {"code": "A", "description": "Active"}
    return {
        "roster": [
            {"person": _person(names, player), "position": position, "status": status}
            for player, position in positions.items()
        ],
        "teamId": team_id,
        "rosterType": "active",
    }


def _person(names: Mapping[int, str], player: int) -> Json:
    return {"id": player, "fullName": names.get(player, f"Player {player}")}


def _sides(matchup: Matchup) -> dict[str, Team]:
    return {"away": matchup.away, "home": matchup.home}


def _game_type(matchup: Matchup) -> str:
    return "D" if matchup.postseason else "R"


def _numbered(matchup: Matchup) -> Json:
    return {"doubleHeader": "S" if matchup.number else "N", "gameNumber": matchup.number or 1}


def _status(code: str) -> Json:
    abstract, detailed = _STATES.get(code, ("Other", "Unknown"))
    return {"abstractGameState": abstract, "codedGameState": code, "detailedState": detailed}


def _club(team: Team) -> Json:
    club = BY_ABBREVIATION[team.club]
    return {"id": club.team_id, "name": club.name}


def _weather(weather: Weather) -> Json:
    sky = {} if weather.temperature is None else {"temp": str(weather.temperature)}
    if (wind := weather.wind_out) is not None:
        sky["wind"] = f"{abs(wind):.0f} mph, {'In From' if wind < 0 else 'Out To'} CF"
    return sky


def _officials(matchup: Matchup) -> list[Json]:
    plate = {"official": {"id": 1, "fullName": matchup.umpire}, "officialType": "Home Plate"}
    return [plate] if matchup.umpire else []


def _players(team: Team) -> Json:
    players: Json = {
        f"ID{player}": {"person": {"id": player}, "battingOrder": f"{slot}00"}
        for slot, player in enumerate(team.lineup, 1)
    }
    if team.starter:
        starter = players.setdefault(f"ID{team.starter}", {"person": {"id": team.starter}})
        starter["stats"] = {"pitching": {"gamesStarted": 1}}
    return players


def _plays(batting: Batting, half: str) -> list[Json]:
    return [
        {
            "result": {"eventType": _EVENTS[turn.result]},
            "about": {"inning": turn.inning, "halfInning": half},
            "matchup": {
                "batter": {"id": turn.batter},
                "pitcher": {"id": turn.pitcher},
                "batSide": {"code": "L" if turn.bats_left else "R"},
                "pitchHand": {"code": "L" if turn.throws_left else "R"},
            },
            "playEvents": _pitches(turn),
        }
        for turn in batting.appearances
    ]


def _pitches(turn: PlateAppearance) -> list[Json]:
    pitches: list[Json] = [{"isPitch": True}] * turn.pitches
    if pitches and turn.contact is not Contact.NONE:
        pitches[-1] = {"isPitch": True, "hitData": {"trajectory": _TRAJECTORIES[turn.contact]}}
    return pitches
