"""Real history from ../shared, put into a database by the product's own readers."""

import zipfile

import httpx

from trader.baseball.feeds.retrosheet_download import RetrosheetDownload
from trader.plugins.registry import IMPORTS, load
from trader.settings import Settings
from wire.clock import SystemClock
from wire.http import Network


def fill_baseball(database, shared, years):
    def serve(request):
        path = shared / "data" / request.url.path.lstrip("/")
        return httpx.Response(200, content=path.read_bytes()) if path.is_file() else httpx.Response(404)

    site = "http://127.0.0.1:9"
    settings = Settings(
        retrosheet_base_url=f"{site}/retrosheet", register_base_url=f"{site}/players/register"
    )
    seasons = RetrosheetDownload(settings, Network(SystemClock(), httpx.MockTransport(serve)), database)
    for year in years:
        assert seasons.fetch(year)


def fill_football(database, shared, scratch):
    """The Premier League's matches and players."""
    folder = shared / "data" / "football"
    with zipfile.ZipFile(folder / "football-data" / "seasons.zip") as seasons:
        seasons.extractall(scratch)
    load(IMPORTS, "football")(database, sorted(scratch.glob("*/E0.csv")))
    load(IMPORTS, "football-players")(database, [folder / "players" / "understat_epl_player_matches.csv.gz"])
