"""Makes a tick's report, with its answer to "why is it not trading?"."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from markets.skips import Reason
from sports.game import GameStatus
from strategy.accounting import entries
from strategy.rule.signal import Decision
from trader.engine.market_data import MarketData, Priced
from trader.engine.session import Session
from trader.engine.tick_report import REPORT, Failure, Report
from trader.execution.executor import Executor
from trader.plugins.contracts import Progress
from trader.risk.halts import OF_PAPER_TOO, WORDS
from trader.risk.privacy import public_reason
from wire.clock import eastern_day

_ASIDE = (Reason.IMPLAUSIBLE_EDGE, Reason.GATE_CLOSED, Reason.PROMOTED)
"""Some bet or other nearly always has these, so they are the answer only when there is no other."""


def make_report(
    session: Session,
    began: datetime,
    priced: Priced,
    by_portfolio: Mapping[Executor, Mapping[str, Decision]],
    behind: Mapping[str, Progress],
    last: Report | None,
) -> Report:
    """`behind` has the sports whose ratings were behind when the tick priced its bets."""
    failures = list(dict.fromkeys(Failure(step, each.code, str(each)) for step, each in session.problems))
    failed = [failure.step for failure in failures]
    decisions = by_portfolio.get(session.headline, {})
    stopping = {executor.key: _halts_of(session, executor) for executor in session.executors}
    why = {
        executor.key: _explain(
            executor, priced.market, by_portfolio.get(executor, {}), behind, stopping[executor.key], failed
        )
        for executor in session.executors
    }
    skips = [made.reason for made in decisions.values() if made.reason]
    skips += [skip.reason for skip in priced.market.unlinked.values()]
    skips += [skip.reason for skip in priced.market.user_skips.values()]
    last_good = last.last_good if last else None
    failed_before = last.failed_in_a_row if last else 0
    return Report(
        at=began,
        seconds=(session.writer.clock.now() - began).total_seconds(),
        portfolio=session.headline.key,
        why=why[session.headline.key],
        games=len(priced.market.schedules.to_come),
        priced=sum(not opportunity.skip for opportunity in priced.opportunities.values()),
        placed={executor.key: executor.placed for executor in by_portfolio},
        skips=dict(Counter(skips).most_common()),
        failures=failures,
        warnings=list(dict.fromkeys(words for executor in session.executors for words in executor.warnings)),
        last_good=last_good if failures else began,
        sports_down=priced.market.schedules.sports_down(failed),
        failed_in_a_row=failed_before + 1 if failures else 0,
        why_by_portfolio=why,
        halted=[key for key, halts in stopping.items() if halts],
    )


def publish(session: Session, report: Report, earlier: Iterable[Report | None]) -> Report:
    """Store it, and enter each kind of failure that the `earlier` reports did not have."""
    entered = {(failure.step, failure.code) for each in earlier if each for failure in each.failures}
    for step, code in dict.fromkeys((failure.step, failure.code) for failure in report.failures):
        if (step, code) not in entered:
            session.writer.record(entries.Error(step=step, code=code))
    session.ledger.keep(REPORT, report)
    session.ledger.commit()
    return report


def _halts_of(session: Session, executor: Executor) -> list[entries.HaltReason]:
    reasons = (halt.reason for halt in session.halts.active)
    return [reason for reason in reasons if executor is session.real or reason in OF_PAPER_TOO]


def _explain(
    executor: Executor,
    market_data: MarketData,
    decisions: Mapping[str, Decision],
    behind: Mapping[str, Progress],
    halts: list[entries.HaltReason],
    failed: list[str],
) -> str:
    if executor.placed:
        sort = "paper order" if executor.writer.mode is entries.Mode.PAPER else "order"
        return f"Placed {_counted(executor.placed, sort)}."
    if halts:
        return f"Halted: {WORDS[halts[0]]}."
    coming = {
        key: made
        for key, made in decisions.items()
        if market_data.bets[key].game.status is GameStatus.SCHEDULED
    }
    edges = {key: made for key, made in coming.items() if made.edge is not None and made.reason not in _ASIDE}
    blocked: list[Reason | None] = [
        made.reason for made in edges.values() if made.reason not in (Reason.NO_EDGE, Reason.AT_TARGET)
    ]
    if failed and not edges:
        return f"Blocked by a failure in {', '.join(dict.fromkeys(failed))}."
    if behind and not edges:
        sports = [f"{sport} ({p.done} of {p.total})" if p.total else sport for sport, p in behind.items()]
        return f"Catching up: {', '.join(sports)}."
    if not market_data.schedules.to_come and not market_data.schedules.unreadable:
        if market_data.schedules.has_games_on(eastern_day(executor.clock.now())):
            return "No game is to come: today's have begun or were called off."
        return "Off-season or an off day: no game is to come."
    if blocked or not edges:
        reasons = (
            blocked
            or [made.reason for made in coming.values()]
            or [s.reason for s in market_data.skipped.values()]
        )
        return f"Blocked: {_commonest(reasons).words}."
    aside = [
        (market_data.bets[key].family.name, made.reason)
        for key, made in coming.items()
        if made.reason in _ASIDE
    ]
    refused = _refused(aside) if aside else ""
    if held := sum(made.reason is Reason.AT_TARGET for made in edges.values()):
        return f"At target on {_counted(held, 'bet')}.{refused}"
    key, best = max(edges.items(), key=lambda pair: pair[1].edge or 0)
    lead = "No edge that may be traded" if aside else "No edge"
    where = f"{best.outcome} in {market_data.bets[key].game.title}"
    return f"{lead}: the best is {100 * (best.edge or 0):+.1f} points, on {where}.{refused}"


def _refused(aside: Sequence[tuple[str, Reason | None]]) -> str:
    """Of those bets, each with its family, the ones that have the commonest reason."""
    reason = _commonest(reason for _, reason in aside)
    families = [family for family, own in aside if own is reason]
    named = f" ({', '.join(sorted(set(families)))})" if reason is Reason.GATE_CLOSED else ""
    return f" Refused {_counted(len(families), 'other bet')}: {reason.words}{named}."


def _commonest(reasons: Iterable[Reason | None]) -> Reason:
    found = Counter(map(public_reason, filter(None, reasons))).most_common(1)
    return found[0][0] if found else Reason.NO_CONTRACT


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
