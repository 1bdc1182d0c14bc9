"""What a chart shows. A page only names its charts; `drawing` draws each when it is first fetched."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from itertools import accumulate

import msgspec
from msgspec import Struct

from strategy.accounting.entries import Deposit
from trader.reporting.performance import Curve
from trader.reporting.skill import Bucket, Decile


class Chart(Struct, frozen=True, kw_only=True, tag=True):
    width: int = 340
    height: int = 230

    @property
    def name(self) -> str:
        """It changes with the figures, so a browser may keep a chart for good."""
        return f"chart-{hashlib.sha256(msgspec.json.encode(self)).hexdigest()[:20]}.svg"


class Equity(Chart, frozen=True):
    points: list[tuple[datetime, float]]
    paid_in: list[tuple[datetime, float]]
    protocol_changes: list[datetime]


class Calibration(Chart, frozen=True):
    deciles: list[Decile]


class Ranges(Chart, frozen=True):
    buckets: list[Bucket]
    across: str


class Histogram(Chart, frozen=True):
    pmf: Sequence[float]


def mean(pmf: Sequence[float]) -> float:
    return sum(count * chance for count, chance in enumerate(pmf)) / (sum(pmf) or 1)


def equity(
    curve: Curve, deposits: list[Deposit], changes: set[datetime], until: datetime | None, width: int
) -> Equity:
    points = [(at, float(amount)) for at, amount in curve.points]
    if until and (hour := until.replace(minute=0, second=0, microsecond=0)) > points[-1][0]:
        points.append((hour, points[-1][1]))
    totals = accumulate(float(deposit.amount) for deposit in deposits)
    shown = sorted(at for at in changes if at > points[0][0])
    paid_in = list(zip((deposit.at for deposit in deposits), totals, strict=True))
    return Equity(points, paid_in, shown, width=width, height=250 if width < 500 else 300)
