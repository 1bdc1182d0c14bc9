"""What a modeller is told of a game, beside its forecast."""

from sports.baseball.records import FinishedGame


def facts(game: FinishedGame) -> dict[str, object]:
    matchup = game.matchup
    return {
        "game_number": matchup.number,
        "away_runs": game.away.runs,
        "home_runs": game.home.runs,
        "away_starter": matchup.away.starter,
        "home_starter": matchup.home.starter,
        "park": matchup.park,
    }
