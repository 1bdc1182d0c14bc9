"""An entry against the blocks before it."""

from strategy.accounting import entries
from strategy.accounting.entries import BlockSource, Lifting
from strategy.accounting.targets import Scope, Subject
from strategy.audit.invalid import InvalidEntry, require


class BlocksInForce(dict[int, entries.Block]):
    """By `seq`."""

    def add(self, block: entries.Block) -> None:
        require(block.target.keys, "its target covers nothing")
        if block.until:
            require(block.source is BlockSource.COMMAND, "only the command sets a time limit")
            require(block.at < block.until, "it ends before it begins")
        if block.source is BlockSource.CANCEL:
            require(block.target.scope is Scope.BET, "a cancelled order blocks only its own bet")
        self[block.seq] = block

    def lift(self, unblock: entries.Unblock) -> None:
        block = self.pop(unblock.block, None)
        if block is None or block.target != unblock.target:
            raise InvalidEntry("no such block is in force")
        if unblock.reason is Lifting.EXPIRED:
            require(block.until and block.until <= unblock.at, "its block had not run out")

    def check(self, intent: entries.Intent) -> None:
        """For an order of real money or of its paper twin."""
        if self:
            keys = Subject(
                intent.family, intent.game, intent.day, intent.title, intent.bet, (intent.ticker,)
            ).keys
            require(not any(block.target.covers(keys) for block in self.values()), "its bet was blocked")
