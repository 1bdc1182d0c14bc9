"""A club's active roster, from `/teams/ID/roster`."""

from pydantic import AliasPath, Field

from sports.baseball.records import ActiveRoster
from sports.baseball.statsapi_parts import Id, Part, Person

_PITCHER = "1"
"""A position's code. A two-way player has one of his own."""
_ACTIVE = "A"
_MOST_PLAYERS = 200
_LEAST_BATTERS, _LEAST_PITCHERS = 9, 2


class _Member(Part):
    person: Person
    position: str = Field(validation_alias=AliasPath("position", "code"))
    status: str = Field(_ACTIVE, validation_alias=AliasPath("status", "code"))


class RosterReply(Part):
    team_id: Id | None = None
    roster: tuple[_Member, ...] = Field((), max_length=_MOST_PLAYERS)


def read_roster(reply: RosterReply, team_id: int) -> ActiveRoster:
    """Raises ValueError unless it is that club's, and could take the field."""
    if reply.team_id not in (None, team_id):
        raise ValueError(f"it is that of team {reply.team_id}")
    active = {member.person.id: member.position for member in reply.roster if member.status == _ACTIVE}
    batters = sorted(player for player, position in active.items() if position != _PITCHER)
    pitchers = sorted(active.keys() - batters)
    if len(batters) < _LEAST_BATTERS or len(pitchers) < _LEAST_PITCHERS:
        raise ValueError(f"too few are active (batters: {len(batters)}, pitchers: {len(pitchers)})")
    people = (member.person for member in reply.roster)
    names = {person.id: person.full_name for person in people if person.id in active and person.full_name}
    return ActiveRoster(tuple(batters), tuple(pitchers), names)
