"""Who plays and who scores: the confirmed layer, and each player's share of a side's goals."""

import math
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from msgspec import Struct

from sports.football.records import Appearance
from sports.spelling import plain
from strategy.football.grid import Rates
from strategy.football.model import Elevens

OWN_GOALS, PENALTIES = 0.035, 0.075
"""Their shares of a side's goals."""
MOST_UNKNOWN = 3
"""An eleven with more names than this that the squad lacks is not used."""

_THREAT = {"G": 0.0, "D": 0.05, "M": 0.1, "F": 0.3, "": 0.15}
"""Non-penalty expected goals in 90 minutes that are usual in each position."""
_PRIOR_MATCHES = 6
_SKILL_KEPT, _PLACE_KEPT, _DUTY_KEPT = 0.98, 0.85, 0.6
"""What is kept of the past: per appearance, per match of the club's, and per penalty of the club's."""


class Player(Struct, array_like=True):
    name: str
    position: str = ""
    nineties: float = 0
    npxg: float = 0
    duty: float = 0
    place: float = 0
    """His recent share of the club's minutes, where 1 is every minute."""
    stay: float = 0.87
    """The share of a match that he plays when he starts."""

    @property
    def threat(self) -> float:
        return (self.npxg + _PRIOR_MATCHES * _THREAT[self.position]) / (self.nineties + _PRIOR_MATCHES)


class Selection(NamedTuple):
    """How an eleven differs from the club's usual side."""

    threat: float
    settled: float


class Squad(Struct):
    players: dict[str, Player] = {}
    last: date = date.min

    def starters(self, eleven: Sequence[str]) -> dict[str, Player] | None:
        """Those whose name is exactly one player's, if enough are."""
        named: dict[str, list[Player]] = {plain(name): [] for name in eleven}
        for player in self.players.values():
            named.get(plain(player.name), []).append(player)
        known = {name: found[0] for name in eleven if len(found := named[plain(name)]) == 1}
        return known if len(known) >= len(eleven) - MOST_UNKNOWN else None

    def selection(self, eleven: Sequence[str]) -> Selection | None:
        """An unknown name may be a spelling rather than a debut, so it counts as the others' average."""
        starters = self.starters(eleven)
        places = sum(player.place for player in self.players.values())
        if not starters or places < 8:
            return None
        usual = sum(player.place * player.threat for player in self.players.values()) / places
        threat = sum(player.threat for player in starters.values()) / len(starters)
        settled = sum(player.place for player in starters.values()) / len(starters) * 11 / places
        return Selection(math.log((threat + 0.01) / (usual + 0.01)), settled)

    def goal_shares(self, eleven: Sequence[str] = ()) -> dict[str, float]:
        """By name, the chance that a goal of the side's is his: of the starters, if they are posted."""
        starters = self.starters(eleven) if eleven else None
        if starters:
            time = [(name, player, player.stay) for name, player in starters.items()]
        else:
            time = [(player.name, player, player.place) for player in self.players.values()]
        # Substitutes, and starters who are not known, play the rest of the 11 places.
        rest = max(0, 11 - sum(share for *_, share in time))
        threat = sum(player.threat * share for _, player, share in time) + rest * _THREAT[""]
        duty = sum(player.duty * share for _, player, share in time) + 0.1
        return {
            name: share
            * ((1 - OWN_GOALS - PENALTIES) * player.threat / threat + PENALTIES * player.duty / duty)
            for name, player, share in time
        }


def update(squads: dict[str, Squad], side: Sequence[Appearance]) -> None:
    """Apply one club's appearances in one match."""
    squad = squads.setdefault(side[0].club, Squad())
    squad.last = side[0].day
    duty_kept = _DUTY_KEPT ** sum(row.penalties for row in side)
    for player in squad.players.values():
        player.place *= _PLACE_KEPT
        player.duty *= duty_kept
    for row in side:
        player = squad.players.get(row.player) or _sign(squads, row)
        played = min(row.minutes / 90, 1)
        player.nineties = player.nineties * _SKILL_KEPT + played
        player.npxg = player.npxg * _SKILL_KEPT + row.npxg
        player.duty += row.penalties
        player.place += (1 - _PLACE_KEPT) * played
        if row.position:
            player.position = row.position
            player.stay += (1 - _PLACE_KEPT) * (played - player.stay)
    squad.players = {key: player for key, player in squad.players.items() if player.place > 1e-4}


def _sign(squads: dict[str, Squad], row: Appearance) -> Player:
    """A player who changes clubs takes his record with him, but not his place or the penalties."""
    former = [squad.players.pop(row.player) for squad in squads.values() if row.player in squad.players]
    player = former[0] if former else Player(row.name)
    player.place = player.duty = 0
    squads[row.club].players[row.player] = player
    return player


def rescale(rates: Rates, home: Selection, away: Selection, model: Elevens) -> Rates:
    def factor(own: Selection, other: Selection) -> float:
        settled = model.own * (own.settled - model.usual) + model.opposed * (other.settled - model.usual)
        return math.exp(model.threat * own.threat + settled)

    return rates.scaled(factor(home, away), factor(away, home))
