"""Games that were imported before under another date or game number, and must not count twice."""

from collections import defaultdict
from collections.abc import Mapping

from sports.baseball.records import FinishedGame
from trader.baseball.research.imported_games import is_near, same_starters, score_of
from wire.errors import BadInput

_Games = Mapping[str, FinishedGame]
_Ids = Mapping[str, str]
"""Both are by slot."""


def former_slots(new: _Games, ids: _Ids, held: _Games, held_ids: _Ids) -> dict[str, str]:
    """By each moved game's new slot. Ids may be row numbers, so the clubs and score must agree too."""
    known = {
        (name, score_of(game)): key
        for key, game in held.items()
        for name in (*_exported_ids(game), held_ids.get(key))
    }
    found = {key: known.get((name, score_of(new[key])), key) for key, name in ids.items()}
    return {key: former for key, former in found.items() if former != key}


def refuse_doubles(new: _Games, ids: _Ids, held: _Games, held_ids: _Ids) -> None:
    """Clubs do repeat a score, so a game that only looks like a held one is the user's to settle."""
    left_out = defaultdict(list)
    for key, game in held.items():
        if key not in new:
            left_out[_clubs(game)].append((key, game))
    days = sorted(game.matchup.day for game in new.values())
    for key, game in new.items():
        if key in held and score_of(held[key]) == score_of(game):
            continue
        for other, earlier in left_out[_clubs(game)]:
            day = earlier.matchup.day
            same_score = score_of(earlier) == score_of(game)
            if key in ids and other in held_ids:
                alike = ids[key] == held_ids[other]
            else:
                alike = same_score and (is_near(game, earlier) or days[0] <= day <= days[-1])
            if alike or (same_score and same_starters(game, earlier)):
                raise BadInput(
                    f"{key} looks like {other}, which was imported before. If they are one game, first run "
                    f"`trader data remove-games --from {day} --to {day} --club {game.matchup.home.club}`. "
                    "If they are two, import both in one command. Nothing was imported."
                )


def _exported_ids(game: FinishedGame) -> list[str]:
    """An export numbers a game 0 or 1 by whether a second was played that day."""
    return [game.id] if game.matchup.number > 1 else [game.id[:-1] + number for number in "01"]


def _clubs(game: FinishedGame) -> frozenset[str]:
    return frozenset((game.matchup.away.club, game.matchup.home.club))
