"""For the doctor: what a football tick asks for besides its schedule."""

from contextlib import closing
from functools import partial
from tempfile import TemporaryDirectory

from db.database import Database
from sports.football import espn
from sports.football.competitions import COMPETITIONS, POOLS
from sports.football.records import Fixture
from sports.game import GameStatus
from trader.findings import Check, Health, Outcome
from trader.football.feeds.sync import Downloads
from trader.plugins.contracts import Schedule
from trader.settings import Settings
from wire.http import Network, Service


def sources(settings: Settings, network: Network, schedule: Schedule) -> dict[str, Check]:
    def elevens() -> Outcome:
        fixtures = [game for game in schedule.games if isinstance(game, Fixture)]
        if not fixtures:
            return Health.OFF, "There is no match to ask about."
        game = next((game for game in fixtures if game.status is GameStatus.FINAL), fixtures[0])
        service = Service(network, "ESPN", settings.espn_base_url, attempts=2)
        if espn.elevens(service, COMPETITIONS[game.competition], game.id):
            return Health.OK, f"Read both elevens of {game.title}."
        return Health.OFF, f"ESPN answers, but has none for {game.title}."

    def results(pool: str) -> Outcome:
        """The daily refresh itself, into a database that is thrown away."""
        lines: list[str] = []
        with (
            TemporaryDirectory() as scratch,
            closing(Database(f"sqlite:///{scratch}/results.db")) as database,
        ):
            Downloads(settings, network, database, lines.append).update([pool])
        return Health.OK, f"{lines[-1].rstrip('.')}."

    return {"ESPN's line-ups": elevens} | {f"{pool} results": partial(results, pool) for pool in POOLS}
