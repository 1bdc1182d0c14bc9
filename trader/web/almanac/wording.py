"""How the almanac's templates put things."""

import re
from calendar import month_name
from datetime import date

from almanac.edition import Game
from almanac.replay import Play, State
from almanac.words import ordinal as ordinal

MONTHS = list(month_name)[1:]


def day_of_year(day: date) -> str:
    return f"{day.day} {day:%B}"


def long_date(day: date) -> str:
    return f"{day:%A}, {day_of_year(day)} {day.year}"


def short_date(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def chance(probability: float) -> str:
    """Only a game that is over is certain."""
    if 0 < probability < 0.001:
        return "under 0.1%"
    if 0.999 < probability < 1:
        return "over 99.9%"
    return f"{probability:.1%}" if 0 < min(probability, 1 - probability) < 0.05 else f"{probability:.0%}"


def odds(probability: float) -> str:
    """A long shot as one in so many, to two figures."""
    return f"1 in {float(f'{1 / probability:.2g}'):,.0f}" if 0 < probability < 0.05 else chance(probability)


def result(game: Game) -> str:
    """A club's runs stay on its line."""
    return ", ".join(f"{game.name(side)}\N{NO-BREAK SPACE}{game.runs(side)}" for side in game.ranked)


def biggest(plays: list[Play]) -> Play:
    return max(plays, key=lambda play: abs(play.wpa))


def percentage(won: int, lost: int) -> str:
    return f"{won / (won + lost):.3f}".removeprefix("0") if won + lost else ""


def innings(line: str | None) -> list[str]:
    """The cells of a line score."""
    return [cell.strip("()") for cell in re.findall(r"\(\d+\)|.", line or "")]


def for_script(play: Play) -> dict[str, object]:
    """What the replay's script needs of a play, besides its words."""

    def state(each: State) -> dict[str, object]:
        score = {"away": each.away_runs, "home": each.home_runs}
        favoured = chance(max(each.p_home, 1 - each.p_home))
        return score | {"outs": each.outs, "runners": each.runners, "p": each.p_home, "favoured": favoured}

    named = ("inning", "batting", "batter", "pitcher", "count", "wpa", "leverage")
    return {name: getattr(play, name) for name in named} | {
        "title": f"{play.half.title()} of the {ordinal(play.inning)}",
        "counts": [(pitch.balls, pitch.strikes) for pitch in play.pitches],
        "before": state(play.before),
        "after": state(play),
    }
