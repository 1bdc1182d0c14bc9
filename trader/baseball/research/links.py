"""Ties past contracts to archived games by the rule that ties live ones to the schedule."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime, time

from markets.contract import Contract, Link
from markets.kalshi.baseball import ReadTerms, link_contracts
from markets.skips import Skip
from sports.baseball.records import FinishedGame, Fixture


def link_played(
    contracts: Sequence[Contract], games: Iterable[FinishedGame], read_terms: ReadTerms
) -> Mapping[str, Link | Skip]:
    """The archive has no start times, so only a ticker's number tells a doubleheader's games apart."""
    fixtures = (
        Fixture(
            id=game.id,
            sport="baseball",
            day=game.matchup.day,
            start=datetime.combine(game.matchup.day, time(), UTC),
            start_known=False,
            away=game.matchup.away.club,
            home=game.matchup.home.club,
            number=game.matchup.number,
            matchup=game.matchup,
        )
        for game in games
    )
    return link_contracts(contracts, fixtures, read_terms)
