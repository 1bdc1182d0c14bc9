"""The files that `trader model new` writes."""

import re
from pathlib import Path
from string import Template

from trader.api import Model
from trader.plugins.family_names import name_flaw
from wire.errors import BadInput

_BASEBALL = Template('''\
"""A model of who wins an MLB game. Set TRADER_PLUGINS to this file, and it trades on paper.

    trader research compare winner --model $name --from 2024-01-01 --to 2025-12-31
"""

from collections import defaultdict

from trader.api import FinishedGame, Game, Model


class $kind(Model):
    name = "$name"

    def __init__(self) -> None:
        # How far each club has lately done better than the shipped model expected.
        self.form: dict[str, float] = defaultdict(float)

    def learn(self, game: FinishedGame) -> None:
        """Called with each finished game, in order."""
        surprise = game.home_won - game.shipped
        self.form[game.home] += 0.02 * (surprise - self.form[game.home])
        self.form[game.away] += 0.02 * (-surprise - self.form[game.away])

    def forecast(self, game: Game) -> float | None:
        """The chance that the home club wins, or None to pass."""
        chance = game.shipped + 0.1 * (self.form[game.home] - self.form[game.away])
        return min(max(chance, 0.01), 0.99)
''')

_FOOTBALL = Template('''\
"""A model of a football match's result. It trades on paper once TRADER_PLUGINS names this file.

TRADER_SPORTS must include football.

    trader research compare match --model $name --competition E0 --from 2024-08-01 --to 2025-06-30
"""

import math
from collections import defaultdict

from trader.api import FinishedGame, Game, Model


class $kind(Model):
    name = "$name"
    sport = "football"

    def __init__(self) -> None:
        # By how many goals a match each side has lately done better than the shipped model expected.
        self.form: dict[str, float] = defaultdict(float)

    def learn(self, game: FinishedGame) -> None:
        """Called with each finished match, in order."""
        expected = game.features["home_expected_goals"] - game.features["away_expected_goals"]
        surprise = game.home_score - game.away_score - expected
        self.form[game.home] += 0.05 * (surprise - self.form[game.home])
        self.form[game.away] += 0.05 * (-surprise - self.form[game.away])

    def forecast(self, game: Game) -> dict[str, float] | None:
        """The chances of a home win, a draw and an away win, or None to pass."""
        tilt = math.exp(0.1 * (self.form[game.home] - self.form[game.away]))
        shipped = game.shipped_chances
        weights = {
            game.home: shipped[game.home] * tilt,
            "TIE": shipped["TIE"],
            game.away: shipped[game.away] / tilt,
        }
        total = sum(weights.values())
        return {outcome: weight / total for outcome, weight in weights.items()}
''')

_SHIPPED_SPORTS = {"baseball": _BASEBALL, "football": _FOOTBALL}

_OWN_SPORT = Template('''\
"""An Elo for $series. Put your games in $name.csv, set TRADER_PLUGINS to this file, and it trades on paper.

Spell clubs as Kalshi's tickers do, and write a start with its zone, like 2026-09-14T19:15-05:00.
Leave the scores blank until the game is over.
"""

from collections import defaultdict

from trader.api import FinishedGame, Game, Model


class $kind(Model):
    name = "$name"
    series = "$series"
    games_file = "$name.csv"

    def __init__(self) -> None:
        self.rating: dict[str, float] = defaultdict(float)

    def learn(self, game: FinishedGame) -> None:
        """Called with each finished game, in order."""
        shift = 20 * (game.home_won - self.forecast(game))
        self.rating[game.home] += shift
        self.rating[game.away] -= shift

    def forecast(self, game: Game) -> float:
        """The chance that the home club wins."""
        lead = 50 + self.rating[game.home] - self.rating[game.away]
        return 1 / (1 + 10 ** (-lead / 400))
''')


def starter_files(name: str, sport: str, series: str) -> dict[Path, str]:
    """The Python file comes first."""
    if flaw := name_flaw(name):
        raise BadInput(f"{name!r} will not do: {flaw}.")
    words = {"name": name, "kind": f"{re.sub('[-_]', '', name.title())}Model", "series": series.upper()}
    if sport and series:
        raise BadInput("Give --sport for a sport that Stakebook ships, or --series for another, not both.")
    if not series:
        if (template := _SHIPPED_SPORTS.get(sport.lower() or Model.sport)) is None:
            raise BadInput(f"--sport is {' or '.join(_SHIPPED_SPORTS)}. For another sport, give --series.")
        return {Path(f"{name}.py"): template.substitute(words)}
    if not re.fullmatch("[A-Za-z0-9]+", series):
        raise BadInput("--series is the part of a ticker before its first dash, such as KXNFLGAME.")
    return {
        Path(f"{name}.py"): _OWN_SPORT.substitute(words),
        Path(f"{name}.csv"): "start,away,home,away_score,home_score\n",
    }
