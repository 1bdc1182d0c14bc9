"""The checks after a run. They go by the exchange's records, and share no arithmetic with the product."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal

from db.ledger import read_entries, verify_stored
from markets.kalshi.baseball_runs import TOTAL_SERIES
from strategy.accounting import entries
from strategy.accounting.entries import HaltReason
from tests.faults.audit_cancels import check_cancels
from tests.faults.audited_sandbox import OURS
from wire.clock import eastern_day

CAPS = {"game": Decimal("0.10"), "day": Decimal("0.25"), "date": Decimal("0.25"), "open": Decimal("0.50")}
STEP = Decimal("0.0001")
ROUNDING = Decimal("0.002")
"""The exchange rounds each order's fees up by less than one step, and a cap spans several orders."""
PULLS = ("starter_changed", "market_fell", "outbid", "not_taken")
COUNTED = {
    "fills": entries.Fill,
    "unknown outcomes": entries.UnknownOutcome,
    "rejected or absent": entries.Rejection,
    "cancelled or expired": entries.Cancellation,
    "operator's exits": entries.Exit,
    "settlements": entries.Settlement,
    "corrections": entries.Correction,
    "halts": entries.Halt,
}


@dataclass
class Tally:
    bought: Decimal = Decimal(0)
    paid: Decimal = Decimal(0)
    sold: Decimal = Decimal(0)
    received: Decimal = Decimal(0)
    value: Decimal | None = None

    @property
    def profit(self):
        if self.value is None:
            return self.received - self.paid * self.sold / (self.bought or 1)
        return (
            self.received + ((self.bought - self.sold) * self.value).quantize(STEP, ROUND_FLOOR) - self.paid
        )


def reckon(sandbox):
    """End every fault, let the daemon catch up, and compare its books with the exchange's."""
    sandbox.dies_at = lambda point: False
    sandbox.kalshi.heal()
    sandbox.mlb.heal()
    sandbox.exchange.resume()
    sandbox.lag_records(0)
    sandbox.wait_for_late_creates()
    sandbox.tick(minutes=6)
    if failures := sandbox.tick().failures:
        sandbox.find("no recovery", failures)
    live = verify_stored(sandbox.observer).portfolios["live"]
    _compare_account(sandbox, live)
    _compare_orders(sandbox, live)


def audit(sandbox):
    """The last word on a run. Raises `AssertionError` with all that was found, or returns its figures."""
    reckon(sandbox)
    ledger, fills = audit_ledger(sandbox), _our_fills(sandbox)
    booked = Counter(
        (e.ticker, e.side, e.price, e.count, e.fee) for e in ledger if isinstance(e, entries.Fill)
    )
    if booked != Counter((fill.ticker, fill.side, fill.price, fill.count, fill.fee) for fill in fills):
        sandbox.find("fills differ", f"{booked.total()} booked, {len(fills)} on the exchange")
    if sandbox.posts and any(fill.taker for fill in fills):
        sandbox.find("a post-only bid took an offer", [fill for fill in fills if fill.taker])
    assert not sandbox.findings, "\n".join(sandbox.findings)

    figures = Counter(sandbox.figures)
    figures["creates sent"] = len(sandbox.sent)
    figures["orders"] = sum(order.client_id.startswith(OURS) for order in sandbox.exchange.orders)
    figures["post-only creates"] = sum(sent.post_only for sent in sandbox.sent)
    figures["creates on a ladder"] = sum(sent.bet == TOTAL_SERIES for sent in sandbox.sent)
    figures["fills of part of a contract"] = sum(fill.count % 1 > 0 for fill in fills)
    return figures


def audit_ledger(sandbox):
    """Judge the orders and halts of the present ledger, count what happened in it, and give its entries."""
    verify_stored(sandbox.observer)
    kinds = (entries.Intent, *COUNTED.values())
    ledger = [entry for entry in read_entries(sandbox.observer, *kinds) if entry.mode == "live"]
    equities = list(_equities(sandbox, ledger))
    _check_sizes(sandbox, equities)
    _check_halts(sandbox, ledger, equities)
    check_cancels(sandbox, ledger)
    figures = sandbox.figures
    figures.update({name: sum(isinstance(entry, kind) for entry in ledger) for name, kind in COUNTED.items()})
    figures["scalar settlements"] += sum(
        isinstance(e, entries.Settlement) and 0 < e.value < 1 for e in ledger
    )
    figures["sweeps"] += sum(isinstance(e, entries.Intent) and e.placement == "sweep" for e in ledger)
    figures.update(f"pulled: {e.reason}" for e in ledger if getattr(e, "reason", None) in PULLS)
    figures.update(f"trimmed by {e.bound}" for e in ledger if isinstance(e, entries.Intent) and e.bound)
    return ledger


def _our_fills(sandbox):
    """A lost ledger's are no more this one's than the operator's are."""
    sent = sandbox.ours
    ours = {order.id for order in sandbox.exchange.orders if order.client_id in sent}
    return [fill for fill in sandbox.exchange.fills if fill.order_id in ours]


def _compare_account(sandbox, live):
    """Split the account into our part and the operator's, and see that ours is what the ledger says."""
    our_fills = {fill.id for fill in _our_fills(sandbox)}
    ours, theirs = defaultdict(Decimal), defaultdict(Decimal)
    their_cash = tolerance = Decimal(0)
    # On a manual clock, fills can share an instant. The operator's is then taken to be the later.
    for fill in sorted(sandbox.exchange.fills, key=lambda fill: (fill.at, fill.id not in our_fills)):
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
        value = sandbox.exchange.markets[ticker].contract.settlement
        if value is None:
            # Their contracts and ours on the other side have netted off, and paid $1 a pair.
            their_cash += min(count, ours[ticker, side.other])
            if side == "yes":
                their_cash += min(count, theirs.get((ticker, side.other), 0))
        else:
            their_cash += count * (value if side == "yes" else 1 - value)

    unsettled = {t for t, market in sandbox.exchange.markets.items() if market.contract.settlement is None}
    held = Counter()
    for position in live.open:
        held[position.ticker, position.side] += position.count
    if +held != {key: count for key, count in ours.items() if count and key[0] in unsettled}:
        sandbox.find("positions differ", f"the ledger has {held}, the exchange {sandbox.exchange.positions}")
    gained = sandbox.exchange.cash() - sandbox.funded - their_cash
    if abs(live.cash - sandbox.bankroll - gained) > tolerance:
        sandbox.find(
            "cash differs", f"the ledger gained {live.cash - sandbox.bankroll}, the exchange {gained}"
        )


def _compare_orders(sandbox, live):
    reserved = [(p.ticker, order.pending) for p in live.open for order in p.orders if order.pending]
    sent = sandbox.ours
    resting = [
        (order.ticker, order.remaining)
        for order in sandbox.exchange.orders
        if order.remaining and order.client_id in sent
    ]
    if sorted(reserved) != sorted(resting):
        sandbox.find("resting orders differ", f"the ledger has {reserved}, the exchange {resting}")


def _equities(sandbox, ledger):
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
        elif isinstance(entry, entries.Settlement | entries.Correction):
            yes = _value(sandbox, entry.ticker, entry.at)
            if yes is None and isinstance(entry, entries.Correction):
                continue  # Fees or a count can be corrected before the market settles.
            tallies[entry.position].value = yes if entry.side == "yes" else 1 - yes
        else:
            continue
        yield entry, sandbox.bankroll + sum(tally.profit for tally in tallies.values())


def _value(sandbox, ticker, at):
    """What the exchange was paying on YES at that moment."""
    values = [value for since, value in sandbox.values[ticker] if since <= at]
    return values[-1] if values else sandbox.exchange.markets[ticker].contract.settlement


def _gains(sandbox, equities):
    """Each change in equity, with when it was booked and the day that it counts for."""
    before = sandbox.bankroll
    for entry, equity in equities:
        settles = isinstance(entry, entries.Settlement)
        happened = sandbox.exchange.markets[entry.ticker].contract.settled_at if settles else entry.at
        yield entry.at, eastern_day(happened), equity - before
        before = equity


def _check_sizes(sandbox, equities):
    """Judge each create against all that the exchange held, or was about to, when it left."""
    for client_id, times in Counter(sent.client_id for sent in sandbox.sent).items():
        if times > 1:
            sandbox.find("duplicate order", f"{client_id} was sent {times} times")
    arrived = {order.report.client_id: order for order in sandbox.exchange.account.current.orders.values()}
    by_hand = {order.ticker for order in sandbox.exchange.orders if not order.client_id.startswith(OURS)}
    gains = list(_gains(sandbox, equities))
    resumes = [resume.at for resume in read_entries(sandbox.observer, entries.Resume) if resume.orders]
    for index, sent in list(enumerate(sandbox.sent))[sandbox.first_of_this_ledger :]:
        today, cost = eastern_day(sent.at), sandbox.cost(sent.ticker, sent.price)
        bankroll = sandbox.bankroll + sum(
            gain for booked, day, gain in gains if booked <= sent.at and day < today
        )
        count, spent = sent.count, dict.fromkeys(CAPS, sent.count * cost)
        excused = _hidden_from_a_trial_order(sandbox, sent, arrived, resumes)
        sandbox.figures["trial orders beside hidden ones"] += bool(excused)
        for earlier in sandbox.sent[:index]:
            same = {
                "game": earlier.game == sent.game,
                "day": eastern_day(earlier.at) == today,
                "date": earlier.day == sent.day,
                "open": earlier.ticker not in by_hand and _is_open(sandbox, earlier.ticker, sent.at),
            }
            if earlier.client_id not in arrived or earlier.client_id in excused or not any(same.values()):
                continue
            standing, dollars = _standing(sandbox, arrived[earlier.client_id], sent.at)
            spent = {cap: amount + dollars * same[cap] for cap, amount in spent.items()}
            if standing and same["game"] and earlier.bet == sent.bet:
                count += standing
                if earlier.outcome != sent.outcome:
                    sandbox.find("both sides, or two strikes of a ladder", sent)
        cost = sandbox.cost(sent.ticker, sent.price, maker=sent.post_only)
        edge = sandbox.chance_when_sent[sent.client_id] - cost
        target = sandbox.kelly * edge / (1 - cost) * (bankroll + ROUNDING) / cost // 1
        if count > target:
            sandbox.find("duplicate order, or target passed", f"{count} of {target} with {sent}")
        for cap, share in CAPS.items():
            if spent[cap] > share * bankroll + ROUNDING:
                sandbox.find(f"{cap} cap passed", f"${spent[cap]:.4f} of ${share * bankroll:.4f} with {sent}")


def _hidden_from_a_trial_order(sandbox, sent, arrived, resumes):
    """A lost ledger's unlisted orders, if this is one contract and no order since a resume is listed."""
    resumed = max((at for at in resumes if at <= sent.at), default=None)
    if sent.count != 1 or resumed is None:
        return set()
    created = {client_id: order.report.created for client_id, order in arrived.items()}
    hidden = {client_id for client_id, at in created.items() if at > sent.records_reach}
    listed = (created.keys() - hidden) & sandbox.ours
    since = {each.client_id for each in sandbox.sent if resumed <= each.at < sent.at}
    lost = {each.client_id for each in sandbox.sent[: sandbox.first_of_this_ledger]}
    return set() if listed & since else hidden & lost


def _is_open(sandbox, ticker, at):
    settled = sandbox.exchange.markets[ticker].contract.settled_at
    return settled is None or settled > at


def _standing(sandbox, order, at):
    """The contracts and the dollars that an order stood for at that moment."""
    report, fills = order.report, [fill for fill in order.fills if fill.at <= at]
    filled = sum(fill.count for fill in fills)
    waiting = order.count - filled if report.remaining or order.updated > at else 0
    paid = sum(fill.count * fill.price + fill.fee for fill in fills)
    return filled + waiting, paid + waiting * sandbox.cost(report.ticker, report.price)


def _check_halts(sandbox, ledger, equities):
    """The operator's trades all show in the fills, so may not halt. A lost ledger or a false clock may."""
    expected = {HaltReason.OPERATOR, HaltReason.SETTING}
    if sandbox.first_of_this_ledger:
        expected |= {HaltReason.STRANGE_ORDER, HaltReason.BRAKE}
    if sandbox.misled:
        expected.add(HaltReason.POSITION_MISMATCH)
    for halt in (entry for entry in ledger if isinstance(entry, entries.Halt)):
        path = [sandbox.bankroll, *(equity for entry, equity in equities if entry.seq < halt.seq)]
        braked = halt.reason is HaltReason.BRAKE and path[-1] <= Decimal("0.7") * max(path) + ROUNDING
        if not braked and halt.reason not in expected:
            sandbox.find("false halt", halt)
