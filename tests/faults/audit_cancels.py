"""The soak's check of cancels by hand. It goes by what the world did, which the daemon can only infer."""

from datetime import timedelta

from db.ledger import Ledger, read_entries
from strategy.accounting import entries
from wire.clock import EASTERN

MOMENT = timedelta(seconds=30)
IN_FLIGHT = timedelta(seconds=45)
PAUSE_AFTER = timedelta(minutes=5)


def check_cancels(sandbox, ledger):
    """A cancel by hand is honoured unless something else could explain it, and none is made up."""
    sent = {each.client_id: each for each in sandbox.sent[sandbox.first_of_this_ledger :]}
    numbers = Ledger(sandbox.observer).find([f"client:{client_id}" for client_id in sent])
    by_number = {numbers[f"client:{client_id}"]: each for client_id, each in sent.items()}
    ends = {entry.order: entry for entry in reversed(ledger) if isinstance(entry, entries.Cancellation)}
    for number, end in ends.items():
        order = by_number.get(number)
        at = sandbox.cancelled_by_hand.get(order.client_id) if order else None
        if at and not _has_another_cause(sandbox, order, at, end.at):
            sandbox.figures["cancels by hand that must be honoured"] += 1
            for later, again in by_number.items():
                if later > end.seq and (again.game, again.bet) == (order.game, order.bet):
                    sandbox.find("placed again after a cancel by hand", again)

    for block in read_entries(sandbox.observer, entries.Block):
        if block.source == "cancel":
            keys = block.target.keys
            orders = [each for each in sent.values() if any(each.game.split("-")[1] in key for key in keys)]
            by_hand = any(each.client_id in sandbox.cancelled_by_hand for each in orders)
            if not by_hand and not any(_paused(sandbox, each.at, block.at) for each in orders):
                sandbox.find("cancel by hand made up", block)


def _has_another_cause(sandbox, order, at, noticed):
    # A process that dies just before its cancel leaves cannot tell that from dying just after.
    maybe_sent = sandbox.cancels_sent[order.client_id] + sandbox.crashed_at
    ours = any(at - IN_FLIGHT <= asked <= at + MOMENT for asked in maybe_sent)
    local = at.astimezone(EASTERN)
    maintenance = (local.weekday(), local.hour) == (3, 3) and local.minute <= 5
    arrived = next(each.created for each in sandbox.exchange.orders if each.client_id == order.client_id)
    at_either_end = at - arrived <= MOMENT or order.expires - at <= MOMENT
    return ours or maintenance or at_either_end or _paused(sandbox, at, noticed + PAUSE_AFTER)


def _paused(sandbox, first, last):
    return any(first - MOMENT <= at <= last for at in sandbox.pauses)
