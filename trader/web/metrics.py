"""The Prometheus metrics. They are read from the database, so they are true wherever the ticks run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import SupportsFloat

from prometheus_client import Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from db.database import Database
from db.ledger import head, load_portfolios
from trader.engine.tick_report import REPORT
from trader.reporting.health import DaemonHealth
from trader.reporting.status import portfolio_status
from trader.reporting.trading_state import Ticks


@dataclass(eq=False)
class _Metrics(Collector):
    database: Database
    health: DaemonHealth

    def collect(self) -> Iterator[Metric]:
        report, health = REPORT.get(self.database), self.health
        last, good = (at.timestamp() if at else 0 for at in (health.last_tick, health.last_good_tick))
        for name, meaning, value in (
            ("ready", "1 if a recent tick was good.", health.ticks is Ticks.RUNNING),
            ("halted", "1 while trading is halted.", health.halted),
            ("last_tick_timestamp_seconds", "When the last tick began, or 0.", last),
            ("last_good_tick_timestamp_seconds", "When the last good tick began, or 0.", good),
            ("tick_duration_seconds", "How long the last tick took.", report.seconds if report else 0),
            ("failed_ticks", "Ticks that have failed in a row.", report.failed_in_a_row if report else 0),
            ("sports_down", "Sports whose feeds failed while another went on.", len(health.sports_down)),
            ("ledger_entries", "The seq of the ledger's head.", head(self.database)[0]),
        ):
            yield GaugeMetricFamily(f"stakebook_{name}", meaning, value)
        skips = GaugeMetricFamily("stakebook_skips", "The last tick's skips.", labels=["reason"])
        for reason, count in report.public_skips.items() if report else ():
            skips.add_metric([reason.value], count)
        yield skips
        portfolios = [portfolio_status(each, {}) for each in load_portfolios(self.database).values()]
        gauges: list[tuple[str, str, list[SupportsFloat]]] = [
            ("equity_dollars", "Cash, and positions at cost.", [each.equity for each in portfolios]),
            ("profit_dollars", "Realised, after fees.", [each.profit for each in portfolios]),
            ("open_positions", "Positions held.", [len(each.positions) for each in portfolios]),
            ("open_orders", "Orders that may still fill.", [len(each.open_orders) for each in portfolios]),
        ]
        for name, meaning, values in gauges:
            family = GaugeMetricFamily(f"stakebook_{name}", meaning, labels=["portfolio", "mode"])
            for each, amount in zip(portfolios, values, strict=True):
                family.add_metric([each.name, each.mode.value], float(amount))
            yield family


def metrics(database: Database, health: DaemonHealth) -> bytes:
    with database.reading():
        return generate_latest(_Metrics(database, health))
