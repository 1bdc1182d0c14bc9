"""The users' own models, run as a tick would run them, and the families that the protocol names."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from markets.skips import Reason
from strategy.rule.opportunity import has_lapsed
from trader.engine.daemon import Daemon
from trader.engine.failures import USERS_STEP, Failures
from trader.engine.market_data import MarketData
from trader.engine.session import USER_MODELS
from trader.engine.user_bets import mistakes
from trader.engine.user_families import user_families
from trader.findings import Finding, Health, counted, failed
from trader.plugins.family_names import check_families
from trader.plugins.registry import family_names
from trader.risk.promotion import live_families

CHECK = "own models"


def own_models(daemon: Daemon) -> Iterator[Finding]:
    failures = Failures()
    clock = daemon.clock
    daemon.network.deadline = clock.now() + timedelta(seconds=daemon.settings.trader_deadline)
    findings: list[Finding] = []
    with failures.isolate(USERS_STEP):
        users = user_families(daemon.model_sources, daemon.rule, daemon.database, failures)
        models = {user.name: user.model for user in users}
        if not failures:
            known = USER_MODELS.get(daemon.database) or {}
            check_families(daemon.rule, [*family_names(daemon.settings.trader_sports), *models, *known])
        if users:
            fetcher = daemon.fetcher(daemon.sports, failures)
            schedules = fetcher.schedules()
            progress = fetcher.advance_ratings(schedules.by_sport, clock.now())
            market = fetcher.markets(schedules, progress, (), users)
            promoted = live_families(daemon.database, models, daemon.rule.live_families)
            for name in filter(market.listed_families.__contains__, models):
                money = "It trades on paper only."
                if name in daemon.rule.live_families:
                    money = f"It may trade real money{'' if name in promoted else ' while unproven'}."
                findings.append(_finding(name, market, money, clock.now()))
    daemon.network.deadline = None
    # The other checks report what went wrong with the shipped sports.
    yield from (failed(CHECK, problem) for problem in failures.of_users_models)
    yield from findings


def _finding(name: str, market: MarketData, money: str, now: datetime) -> Finding:
    bets = [bet for bet in market.bets.values() if bet.family.name == name]
    priced = sum(len(bet.links) for bet in bets if not has_lapsed(bet.valid_until, now))
    skips = {key: skip for key, skip in market.user_skips.items() if key.endswith(f"@{name}")}
    reasons = Counter(skip.reason for skip in skips.values())
    reasons += Counter({Reason.LAPSED: sum(len(bet.links) for bet in bets) - priced})
    faults = mistakes(skips)
    words = [
        f"{counted(priced, 'contract')} priced.",
        *(f"{count:,} skipped, as {reason.words}." for reason, count in reasons.most_common()),
        *faults,
        money,
    ]
    return Finding(CHECK, Health.WARNING if faults or not priced else Health.OK, " ".join(words)).about(name)
