"""The checks after a run. They go by the exchange's records, and share no arithmetic with the product."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta
from decimal import ROUND_FLOOR, Decimal

from db.ledger import read_entries, verify_stored
from markets.kalshi.baseball_runs import TOTAL_SERIES
from strategy import entries
from strategy.entries import HaltReason
from tests.faults.stage import OURS
from wire.clock import eastern_day

CAPS = {"game": Decimal("0.10"), "day": Decimal("0.25"), "date": Decimal("0.25")}
STEP = Decimal("0.0001")
ROUNDING = Decimal("0.002")
"""The exchange rounds each order's fees up by less than one step, and a cap spans several orders."""
COUNTED = {
    "unknown outcomes": entries.Doubt,
    "rejected or absent": entries.Rejection,
    "cancelled or expired": entries.Cancellation,
    "operator's exits": entries.Exit,
    "settlements": entries.Settlement,
    "halts": entries.Halt,
}


@dataclass
class Tally:
    bought: Decimal = Decimal(0)
    paid: Decimal = Decimal(0)
    sold: Decimal = Decimal(0)
    received: Decimal = Decimal(0)
    settled: bool = False

    @property
    def profit(self):
        return self.received - (self.paid if self.settled else self.paid * self.sold / (self.bought or 1))


def reckon(stage):
    """End every fault, let the daemon catch up, and compare its books with the exchange's."""
    stage.dies_at = lambda point: False
    stage.kalshi.heal()
    stage.mlb.heal()
    stage.exchange.resume()
    stage.exchange.read_lag = timedelta(0)
    stage.tick(minutes=6)
    if failures := stage.tick().failures:
        stage.find("no recovery", failures)
    live = verify_stored(stage.observer).portfolios["live"]
    _compare_account(stage, live)
    _compare_orders(stage, live)


def audit(stage):
    """The last word on a run. Raises `AssertionError` with all that was found, or returns its figures."""
    reckon(stage)
    kinds = (entries.Intent, entries.Fill, *COUNTED.values())
    ledger = [entry for entry in read_entries(stage.observer, *kinds) if entry.mode == "live"]
    fills = _our_fills(stage)
    booked = Counter(
        (e.ticker, e.side, e.price, e.count, e.fee) for e in ledger if isinstance(e, entries.Fill)
    )
    if booked != Counter((fill.ticker, fill.side, fill.price, fill.count, fill.fee) for fill in fills):
        stage.find("fills differ", f"{booked.total()} booked, {len(fills)} on the exchange")
    equities = list(_equities(stage, ledger))
    _check_sizes(stage, equities)
    _check_halts(stage, ledger, equities)
    assert not stage.findings, "\n".join(stage.findings)

    figures = stage.figures + Counter(
        {name: sum(isinstance(entry, kind) for entry in ledger) for name, kind in COUNTED.items()}
    )
    figures["creates sent"], figures["fills"] = len(stage.sent), len(fills)
    figures["orders"] = sum(order.client_id.startswith(OURS) for order in stage.exchange.orders)
    figures["creates on a ladder"] = sum(sent.bet == TOTAL_SERIES for sent in stage.sent)
    figures["fills of part of a contract"] = sum(fill.count % 1 > 0 for fill in fills)
    figures["scalar settlements"] = sum(isinstance(e, entries.Settlement) and 0 < e.value < 1 for e in ledger)
    figures.update(f"trimmed by {e.bound}" for e in ledger if isinstance(e, entries.Intent) and e.bound)
    return figures


def _our_fills(stage):
    ours = {order.id for order in stage.exchange.orders if order.client_id.startswith(OURS)}
    return [fill for fill in stage.exchange.fills if fill.order_id in ours]


def _compare_account(stage, live):
    """Split the account into our part and the operator's, and see that ours is what the ledger says."""
    our_fills = {fill.id for fill in _our_fills(stage)}
    ours, theirs = defaultdict(Decimal), defaultdict(Decimal)
    their_cash = tolerance = Decimal(0)
    # On a manual clock, fills can share an instant. The operator's is then taken to be the later.
    for fill in sorted(stage.exchange.fills, key=lambda fill: (fill.at, fill.id not in our_fills)):
        bought, other = (fill.ticker, fill.side), (fill.ticker, fill.side.other)
        if fill.id in our_fills:
            ours[bought] += fill.count
            continue
        sold = min(fill.count, ours[other])
        ours[other] -= sold
        theirs[bought] += fill.count - sold
        their_cash -= (fill.count - sold) * (fill.price + fill.fee / fill.count)
        tolerance += 2 * STEP
    for (ticker, side), count in theirs.items():
        value = stage.exchange.markets[ticker].contract.settlement
        if value is None:
            # Their contracts and ours on the other side have netted off, and paid $1 a pair.
            their_cash += min(count, ours[ticker, side.other])
        else:
            their_cash += count * (value if side == "yes" else 1 - value)

    unsettled = {t for t, market in stage.exchange.markets.items() if market.contract.settlement is None}
    held = Counter()
    for position in live.open:
        held[position.ticker, position.side] += position.count
    if +held != {key: count for key, count in ours.items() if count and key[0] in unsettled}:
        stage.find("positions differ", f"the ledger has {held}, the exchange {stage.exchange.positions}")
    gained = stage.exchange.cash() - stage.funded - their_cash
    if abs(live.cash - stage.bankroll - gained) > tolerance:
        stage.find("cash differs", f"the ledger gained {live.cash - stage.bankroll}, the exchange {gained}")


def _compare_orders(stage, live):
    reserved = [(p.ticker, order.pending) for p in live.open for order in p.orders if order.pending]
    resting = [
        (order.ticker, order.remaining)
        for order in stage.exchange.orders
        if order.remaining and order.client_id.startswith(OURS)
    ]
    if sorted(reserved) != sorted(resting):
        stage.find("resting orders differ", f"the ledger has {reserved}, the exchange {resting}")


def _equities(stage, ledger):
    """Equity after each entry that moves it. The ledger says when, and its fills match the exchange's."""
    tallies = defaultdict(Tally)
    for entry in ledger:
        if isinstance(entry, entries.Fill):
            tally = tallies[entry.position]
            tally.bought += entry.count
            tally.paid += entry.count * entry.price + entry.fee
        elif isinstance(entry, entries.Exit):
            tally = tallies[entry.position]
            tally.sold += entry.count
            tally.received += entry.count * entry.price - entry.fee
        elif isinstance(entry, entries.Settlement):
            tally, yes = tallies[entry.position], stage.exchange.markets[entry.ticker].contract.settlement
            owed = (tally.bought - tally.sold) * (yes if entry.side == "yes" else 1 - yes)
            tally.received, tally.settled = tally.received + owed.quantize(STEP, ROUND_FLOOR), True
        else:
            continue
        yield entry, stage.bankroll + sum(tally.profit for tally in tallies.values())


def _gains(stage, equities):
    """Each change in equity, with when it was booked and the day that it counts for."""
    before = stage.bankroll
    for entry, equity in equities:
        settles = isinstance(entry, entries.Settlement)
        happened = stage.exchange.markets[entry.ticker].contract.settled_at if settles else entry.at
        yield entry.at, eastern_day(happened), equity - before
        before = equity


def _check_sizes(stage, equities):
    """Judge each create against all that the exchange held, or was about to, when it left."""
    for client_id, times in Counter(sent.client_id for sent in stage.sent).items():
        if times > 1:
            stage.find("duplicate order", f"{client_id} was sent {times} times")
    arrived = {order.report.client_id: order for order in stage.exchange.account.current.orders.values()}
    gains = list(_gains(stage, equities))
    for index, sent in enumerate(stage.sent):
        today, cost = eastern_day(sent.at), stage.cost(sent.ticker, sent.price)
        bankroll = stage.bankroll + sum(
            gain for booked, day, gain in gains if booked <= sent.at and day < today
        )
        count, spent = sent.count, dict.fromkeys(CAPS, sent.count * cost)
        for earlier in stage.sent[:index]:
            same = {
                "game": earlier.game == sent.game,
                "day": eastern_day(earlier.at) == today,
                "date": earlier.day == sent.day,
            }
            if earlier.client_id not in arrived or not any(same.values()):
                continue
            standing, dollars = _standing(stage, arrived[earlier.client_id], sent.at)
            spent = {cap: amount + dollars * same[cap] for cap, amount in spent.items()}
            if standing and same["game"] and earlier.bet == sent.bet:
                count += standing
                if earlier.outcome != sent.outcome:
                    stage.find("both sides, or two strikes of a ladder", sent)
        edge = stage.chance_when_sent[sent.client_id] - cost
        target = stage.kelly * edge / (1 - cost) * (bankroll + ROUNDING) / cost // 1
        if count > target:
            stage.find("duplicate order, or target passed", f"{count} of {target} with {sent}")
        for cap, share in CAPS.items():
            if spent[cap] > share * bankroll + ROUNDING:
                stage.find(f"{cap} cap passed", f"${spent[cap]:.4f} of ${share * bankroll:.4f} with {sent}")


def _standing(stage, order, at):
    """The contracts and the dollars that an order stood for at that moment."""
    report, fills = order.report, [fill for fill in order.fills if fill.at <= at]
    filled = sum(fill.count for fill in fills)
    waiting = order.count - filled if report.remaining or order.updated > at else 0
    paid = sum(fill.count * fill.price + fill.fee for fill in fills)
    return filled + waiting, paid + waiting * stage.cost(report.ticker, report.price)


def _check_halts(stage, ledger, equities):
    """No strange order is staged, and the operator's trades all show in the fills, so neither may halt."""
    for halt in (entry for entry in ledger if isinstance(entry, entries.Halt)):
        path = [stage.bankroll, *(equity for entry, equity in equities if entry.seq < halt.seq)]
        braked = halt.reason is HaltReason.BRAKE and path[-1] <= Decimal("0.7") * max(path) + ROUNDING
        if not braked and halt.reason not in (HaltReason.OPERATOR, HaltReason.SETTING):
            stage.find("false halt", halt)
