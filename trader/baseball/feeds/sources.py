"""For the doctor: what a baseball tick asks for besides its schedule."""

from datetime import timedelta

from markets.kalshi.baseball import WINNER_SERIES
from markets.kalshi.client import KalshiClient
from markets.kalshi.history import contracts_closing_since
from markets.kalshi.series import kalshi_name
from sports.baseball import register
from sports.baseball.clubs import CLUBS
from sports.baseball.statsapi import StatsApi
from sports.game import GameStatus
from trader.baseball.feeds.retrosheet_download import last_complete_season
from trader.baseball.futures import coming_season, regular_season
from trader.findings import Check, Health, Outcome, counted
from trader.plugins.contracts import Schedule
from trader.settings import Settings
from wire.clock import eastern_day
from wire.errors import FeedError
from wire.http import Network, Service


def sources(settings: Settings, network: Network, schedule: Schedule) -> dict[str, Check]:
    api, today = StatsApi(network, settings.mlb_base_url), eastern_day(network.clock.now())

    def game_feed() -> Outcome:
        finished = [game for game in schedule.games if game.status is GameStatus.FINAL]
        if not finished:
            return Health.OFF, "No game has finished in the last few days, so no result could be read."
        api.game(finished[-1].id)
        return Health.OK, f"Read the result of {finished[-1].title}."

    def roster() -> Outcome:
        # Which club is asked for does not matter, and in winter no game is listed.
        club = next((game.home for game in schedule.games), CLUBS[0].abbreviation)
        try:
            active = api.roster(club, coming_season(today))
        except FeedError as error:
            return Health.WARNING, f"{error}. Without rosters, no club is traded before its first game."
        return Health.OK, f"Read {club}'s {len(active.batters)} batters and {len(active.pitchers)} pitchers."

    def season() -> Outcome:
        year = coming_season(today)
        if games := regular_season(api, year):
            return Health.OK, f"Read the {len(games):,} games of {year}."
        return Health.OFF, f"Not all of {year} is published, so futures are not priced."

    def past_markets() -> Outcome:
        kalshi, since = KalshiClient(network, settings.kalshi_url), network.clock.now() - timedelta(weeks=1)
        if contracts := contracts_closing_since(kalshi, kalshi_name(WINNER_SERIES), since):
            return (
                Health.OK,
                f"Read {counted(len(contracts), 'contract')} of the last week and the days to come.",
            )
        return Health.OFF, "It lists none for the last week."

    def download(name: str, base_url: str, path: str) -> Outcome:
        try:
            Service(network, name, base_url, attempts=2).get(path)
        except FeedError as error:
            return (
                Health.WARNING,
                f"{error}. Without it, ticks catch up on past seasons game by game, from MLB.",
            )
        return Health.OK, f"Downloaded {path}."

    # The season before the last is sure to be published.
    game_log = f"/gamelogs/gl{last_complete_season(today) - 1}.zip"
    return {
        "MLB's game feed": game_feed,
        "MLB's rosters": roster,
        "MLB's season": season,
        "Kalshi's past games": past_markets,
        "Retrosheet": lambda: download("Retrosheet", settings.retrosheet_base_url, game_log),
        "Chadwick register": lambda: download("GitHub", settings.register_base_url, f"/{register.PARTS[0]}"),
    }
