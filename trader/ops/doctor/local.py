"""The checks of what the operator has set up: the protocol, the database, the models, blocks and alerts."""

import time
from collections.abc import Mapping
from contextlib import closing

from db.database import Database
from db.state import Document
from strategy.rule.config import load_rule
from trader.alerts.delivery import Alert, AlertSender, open_address, split_addresses
from trader.container import require_lasting_database
from trader.engine.blocking import read_setting, stored_targets
from trader.engine.daemon import Daemon
from trader.findings import PATIENCE, Finding, Health, Outcome
from trader.ops.verify import verify_database
from trader.plugins.contracts import Schedule, models_of
from trader.risk.known_targets import UnknownTarget
from trader.settings import Settings
from wire.clock import SystemClock
from wire.errors import BadInput

_WRITABLE = Document("doctor", bool)


def protocol(settings: Settings) -> Outcome:
    changed = load_rule(settings.trader_protocol) != load_rule()
    return Health.OK, "TRADER_PROTOCOL overrides the built-in rule." if changed else "The built-in rule."


def database(settings: Settings) -> Outcome:
    require_lasting_database(settings)
    with closing(Database(settings.database)) as opened:
        _WRITABLE.put(opened, True)
        audit = verify_database(opened, {})
        bound = audit.sequence.exchange
        if bound not in (None, settings.kalshi_env):
            raise BadInput(
                f"Its ledger is {bound}'s, but KALSHI_ENV is {settings.kalshi_env}. Use another DATABASE_URL."
            )
        return Health.OK, f"{opened.name} can be written to, and its {audit.seq} ledger entries verify."


def models(daemon: Daemon, schedules: Mapping[str, Schedule]) -> Outcome:
    sports, now = daemon.sports, daemon.clock.now()
    words = f"The files of {', '.join(models_of(sports))} match their checksums."
    for sport in sports:
        if sport.advance(schedules.get(sport.name, Schedule([])), now).behind:
            return Health.WARNING, (
                f"{words} The {sport.name} ratings must catch up before any order is placed. "
                "Ticks do that by themselves; `trader data sync` is quicker."
            )
    return Health.OK, words


def blocks(daemon: Daemon) -> Outcome:
    """Only a warning, since the next tick may list a game that none has seen yet."""
    try:
        targets = read_setting(daemon.database, daemon.settings.trader_block, stored_targets(daemon.database))
    except UnknownTarget as unknown:
        return Health.WARNING, f"TRADER_BLOCK: {unknown} Unless a tick finds it, every bet is blocked."
    return Health.OK, f"TRADER_BLOCK names {'; '.join(map(str, targets))}."


def alerts(settings: Settings) -> Outcome:
    addresses = split_addresses(settings.trader_alert_urls.get_secret_value())
    for number, address in enumerate(addresses, 1):
        if not open_address(address):
            return (
                Health.FAILED,
                f"Address {number} of TRADER_ALERT_URLS is not an Apprise URL. Correct it.",
            )
    given = {"TRADER_ALERT_URLS": addresses, "TRADER_HEARTBEAT_URL": settings.trader_heartbeat_url}
    if unset := [name for name, value in given.items() if not value]:
        health = Health.WARNING if settings.trader_live else Health.OFF
        return health, f"Set {' and '.join(unset)}, to hear of trouble and of ticks that have stopped."
    return Health.OK, "Apprise reads every address. `trader doctor --alert` sends to them."


def try_alerts(settings: Settings) -> Finding:
    clock = SystemClock()
    sender = AlertSender(settings.trader_alert_urls.get_secret_value(), clock)
    alert = Alert(clock.now(), "Stakebook: a test", "`trader doctor --alert` sent this.")
    if not sender.addresses or sender.deliver([alert], time.monotonic() + PATIENCE.seconds):
        return Finding("test alert", Health.FAILED, "It did not reach everyone. Check TRADER_ALERT_URLS.")
    return Finding("test alert", Health.OK, "Every address took it.")
