"""An entry against the opening, the protocols, the halts and the blocks before it."""

from markets.orders import Placement
from markets.skips import Reason
from strategy.accounting import entries
from strategy.accounting.entries import Entry, HaltReason, Mode
from strategy.audit.blocks import BlocksInForce
from strategy.audit.invalid import InvalidEntry, require
from strategy.rule.fingerprints import fingerprint, portfolio_fingerprint

_MODES = {
    "prod": (Mode.PAPER, Mode.LIVE),
    "demo": (Mode.PAPER, Mode.DEMO),
    "simulator": (Mode.SIMULATED,),
}
"""By the exchange that a ledger opens on."""
_SINCE_FORMAT_2 = (entries.WriteOff, entries.Correction, entries.Regrade, entries.Block)
_OF_NO_PORTFOLIO = (entries.Opening, entries.Adoption, entries.ForecastEntry, entries.Grade, entries.Verdict)
_NOT_IN_FORCE = "its protocol is not the one in force for its family"
_REASONS = frozenset(Reason)
_STOP_PAPER = frozenset({HaltReason.OPERATOR, HaltReason.SETTING})


class Sequence:
    def __init__(self) -> None:
        self.exchange: str | None = None
        self.format = 0
        self.adopted: dict[str, entries.Adoption] = {}
        """Each family's latest protocol."""
        self.halts: dict[HaltReason, int] = {}
        """The ids of those in force."""
        self.blocks = BlocksInForce()

    @property
    def strict(self) -> bool:
        return self.format > 1

    def add(self, entry: Entry) -> None:
        if self.exchange is None or isinstance(entry, entries.Opening):
            self._open(entry)
        modes = _MODES[self.exchange or ""]
        if entry.mode not in (modes[:1] if isinstance(entry, _OF_NO_PORTFOLIO) else modes):
            raise InvalidEntry(f"no such entry is {entry.mode} in a ledger that opened on {self.exchange}")
        require(self.strict or not isinstance(entry, _SINCE_FORMAT_2), "format 1 has no such entry")
        match entry:
            case entries.SkipEntry():
                require(entry.reason in _REASONS, "its reason is not one that this release knows")
            case entries.ForecastEntry():
                adoption = self.adopted.get(entry.family)
                require(adoption and adoption.protocol == entry.protocol, _NOT_IN_FORCE)
            case entries.Intent():
                self._check_intent(entry)
            case entries.Adoption():
                self._adopt(entry)
            case entries.Halt():
                require(entry.id == entries.halt_id(entry.prev), "its id does not follow from the chain")
                require(entry.reason not in self.halts, "a halt for that reason is in force already")
                self.halts[entry.reason] = entry.id
            case entries.Resume():
                require(self.halts.pop(entry.reason, None) == entry.halt, "no such halt is in force")
            case entries.Block():
                self.blocks.add(entry)
            case entries.Unblock():
                self.blocks.lift(entry)
            case entries.Upgrade():
                self._take_format(entry.format)

    def _open(self, entry: Entry) -> None:
        if self.exchange is not None or not isinstance(entry, entries.Opening):
            raise InvalidEntry("a ledger has one opening, which is its first entry")
        require(entry.exchange in _MODES, "its exchange is not one that this release knows")
        self.exchange = entry.exchange
        self._take_format(entry.format)

    def _take_format(self, stated: int) -> None:
        require(stated <= entries.FORMAT, "its format is from a newer release; upgrade Stakebook")
        require(stated > self.format, "its format is no later than the one before it")
        self.format = stated

    def _adopt(self, adoption: entries.Adoption) -> None:
        rules, last = adoption.rules, self.adopted.get(adoption.family)
        require(
            adoption.protocol == fingerprint(rules, adoption.model),
            "its fingerprint is not that of its rules and model",
        )
        require(last is None or last.protocol != adoption.protocol, "that protocol is in force already")
        portfolios = rules.get("portfolios")
        require(
            isinstance(portfolios, dict) and all(isinstance(config, dict) for config in portfolios.values()),
            "its rules do not list their portfolios",
        )
        require(isinstance(rules.get("live_families", []), list), "its live families are not a list")
        self.adopted[adoption.family] = adoption

    def _check_intent(self, intent: entries.Intent) -> None:
        adoption = self.adopted.get(intent.family)
        if adoption is None:
            raise InvalidEntry(_NOT_IN_FORCE)
        rules = adoption.rules
        require(intent.portfolio in rules["portfolios"], "its protocol has no such portfolio")
        posts = rules["portfolios"][intent.portfolio].get("entry") == "post"
        require(posts == (intent.placement is Placement.POST), "its portfolio does not place orders that way")
        stopped = not _STOP_PAPER.isdisjoint(self.halts)
        if intent.mode in entries.ON_EXCHANGE:
            require(intent.portfolio == rules.get("live_portfolio"), "its portfolio is not the live one")
            stopped = bool(self.halts)
        require(not stopped, "trading was halted")
        if intent.portfolio == rules.get("live_portfolio"):
            self.blocks.check(intent)
        is_own = intent.protocol == portfolio_fingerprint(rules, intent.portfolio, adoption.model)
        # Format 1 entered every portfolio's orders under their family's fingerprint.
        require(is_own or (not self.strict and intent.protocol == adoption.protocol), _NOT_IN_FORCE)
