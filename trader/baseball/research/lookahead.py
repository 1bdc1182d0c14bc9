"""Baseball's side of the look-ahead check."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from msgspec.structs import replace

from sports.baseball.records import Batting, Contact, FinishedGame, Result, Team, Weather
from strategy.evaluation.prediction import Prediction
from strategy.forecast import Layer
from trader.plugins.study import Trial


def rewrite(games: Iterable[FinishedGame], target: Prediction, trial: Trial) -> list[FinishedGame]:
    """Games that began after the target's day go. The rest, unless over by then, get other results.

    The archive has no times of day, so that covers the other game of a doubleheader, and one that was
    suspended earlier and not yet finished.
    """
    unknown = target.day - timedelta(trial.lag)
    rewritten = []
    for game in games:
        if game.ended < unknown:
            rewritten.append(game)
        elif game.matchup.day <= target.day:
            early = trial.layer is Layer.EARLY and game.id == target.game
            rewritten.append(_reversed(_unannounced(game) if early else game))
    return rewritten


def pitfalls(games: Sequence[FinishedGame]) -> dict[str, list[str]]:
    """The games that an update in order of day is most likely to get wrong."""
    suspended = [game for game in games if game.ended > game.matchup.day]
    meanwhile = [
        game.id
        for waiting in suspended
        for game in games
        if waiting.matchup.day < game.matchup.day <= waiting.ended
        and waiting.matchup.home.club in (game.matchup.away.club, game.matchup.home.club)
    ]
    return {
        "suspended": [game.id for game in suspended],
        "played during a suspension": meanwhile,
        "first of a doubleheader": [game.id for game in games if game.matchup.number == 1],
        "second of a doubleheader": [game.id for game in games if game.matchup.number == 2],
    }


def _reversed(game: FinishedGame) -> FinishedGame:
    """The other club wins a game of many more runs, which a park factor would notice."""
    away, home = (21, 12) if game.home.runs > game.away.runs else (12, 21)
    return replace(game, away=_other_batting(game.away, away), home=_other_batting(game.home, home))


def _other_batting(batting: Batting, runs: int) -> Batting:
    """Fewer plate appearances, by other pitchers after the first, and none with its real result."""
    appearances = [
        replace(appearance, result=Result.HOME_RUN, contact=Contact.FLY, pitches=appearance.pitches + 3)
        if appearance.result <= Result.STRIKEOUT
        else replace(appearance, result=Result.STRIKEOUT, contact=Contact.NONE)
        for appearance in batting.appearances[: len(batting.appearances) * 2 // 3]
    ]
    relieved = [replace(appearance, pitcher=appearance.pitcher + 1) for appearance in appearances[9:]]
    return Batting(runs, (*appearances[:9], *relieved))


def _unannounced(game: FinishedGame) -> FinishedGame:
    """The early layer has not seen the line-ups, the umpire or the weather either."""

    def others(team: Team) -> Team:
        return replace(team, lineup=tuple(player + 1 for player in team.lineup))

    matchup = game.matchup
    changed = replace(
        matchup, away=others(matchup.away), home=others(matchup.home), umpire="", weather=Weather(104, 25.0)
    )
    return replace(game, matchup=changed)
