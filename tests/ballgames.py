"""Synthetic baseball games."""

import random
from datetime import date, timedelta
from functools import cache

from sports.baseball.records import (
    ActiveRoster,
    Batting,
    Contact,
    FinishedGame,
    Matchup,
    PlateAppearance,
    Result,
    Team,
)
from strategy.baseball.ratings import Ratings
from strategy.modelfile import thaw

OPENING_DAY = date(2031, 4, 1)
HUNDREDS = {"BOS": 100, "NYY": 200, "TB": 300, "TOR": 400}
"""A club's batters are its number plus 1 to 9, its starter plus 10, and its reliever plus 11."""


def team(club):
    base = HUNDREDS[club]
    return Team(club=club, starter=base + 10, lineup=tuple(range(base + 1, base + 10)))


@cache
def shipped_roster(club):
    """Those who last played for it, by the shipped ratings. Its last line-up comes first."""
    state = thaw("ratings", Ratings).model
    batters = dict.fromkeys(key for lineup in state.clubs[club].lineups for key in lineup.batters)
    pitchers = [key for key in state.clubs[club].relievers if state.pitchers[key].club == club]
    return ActiveRoster(tuple(batters), tuple(pitchers))


def matchup(away="BOS", home="NYY", day=OPENING_DAY, **more):
    return Matchup(**{"day": day, "away": team(away), "home": team(home), "park": HUNDREDS[home]} | more)


def batting(side, against, results, runs):
    """The starter faces the first 24, and everyone is right-handed."""
    turns = (
        PlateAppearance(
            side.lineup[at % 9],
            against.starter + (at >= 24),
            result,
            Contact.NONE,
            1 + at // 4,
            4,
            False,
            False,
        )
        for at, result in enumerate(results)
    )
    return Batting(runs, tuple(turns))


def finished(meeting, away_homers, home_homers, ended=None):
    """Each side hits that many solo home runs, in turns spread through the game, and makes outs otherwise."""

    def side(ours, theirs, homers):
        results = [Result.HOME_RUN if at * homers % 36 < homers else Result.OUT for at in range(36)]
        return batting(ours, theirs, results, homers)

    return FinishedGame(
        id=f"{meeting.home.club}{meeting.day:%Y%m%d}{meeting.number}",
        matchup=meeting,
        ended=ended or meeting.day,
        away=side(meeting.away, meeting.home, away_homers),
        home=side(meeting.home, meeting.away, home_homers),
    )


def seasons(years, days):
    """Two doubleheaders a day, with no ties. Boston scores most, then New York, Tampa Bay and Toronto."""
    dice = random.Random(1)
    games = []
    for day in (date(year, 1, 1) + timedelta(count) for year in years for count in range(days)):
        clubs = dice.sample(list(HUNDREDS), 4)
        for pair in (clubs[:2], clubs[2:]):
            for number in (1, 2):
                away, home = (dice.randrange(10 - HUNDREDS[club] // 100) for club in pair)
                games.append(finished(matchup(*pair, day, number=number), away, home + (away == home)))
    return sorted(games, key=lambda game: (game.ended, game.id))
