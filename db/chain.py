"""The hash chain, and its check. It needs no database.

An entry's body is one line of JSON that holds its `seq` and the `prev` entry's hash. Its hash is the
SHA-256 of those bytes. An exported line is the body with `"hash":"...",` put in after the first brace.
"""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import msgspec

from strategy import entries
from strategy.entries import AnyEntry, Entry
from strategy.journal import account
from strategy.portfolio import Portfolio
from wire.errors import Problem

GENESIS = "0" * 64
MAX_LINE = 2**20
_LEAD = b'{"hash":"'
_BODY_AT = len(_LEAD) + 64 + 2

encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(AnyEntry).decode


class BrokenLedger(Problem):
    code = "broken_ledger"

    def __init__(self, seq: int, fault: str) -> None:
        super().__init__(f"The ledger fails at entry {seq}: {fault}")
        self.seq = seq


@dataclass
class Audit:
    """What a sound ledger adds up to."""

    seq: int = 0
    hash: str = GENESIS
    portfolios: dict[str, Portfolio] = field(default_factory=dict)

    def add(self, claimed: str, body: bytes) -> Entry:
        """Check the next entry and account for it."""
        seq = self.seq + 1
        if digest(body) != claimed:
            raise BrokenLedger(seq, "its bytes do not match its hash, so it was edited")
        try:
            entry: Entry = decode(body)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise BrokenLedger(seq, f"it is not an entry that this release knows ({error})") from None
        if entry.seq != seq:
            raise BrokenLedger(seq, f"it is missing or out of order; entry {entry.seq} is in its place")
        if entry.prev != self.hash:
            raise BrokenLedger(max(1, self.seq), f"entry {seq} does not follow from it, so one was rewritten")
        try:
            account(self.portfolios, entry)
        except (KeyError, ArithmeticError, ValueError):
            raise BrokenLedger(seq, "it does not fit the positions and orders before it") from None
        if isinstance(entry, entries.Settlement):
            self._check_settlement(entry)
        self.seq, self.hash = seq, claimed
        return entry

    def _check_settlement(self, entry: entries.Settlement) -> None:
        position = self.portfolios[entry.mode.key(entry.portfolio)].positions[entry.position]
        if (entry.count, entry.profit) != (position.count, position.profit):
            raise BrokenLedger(entry.seq, "its count or profit is not what the fills before it add up to")


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()


def to_line(claimed: str, body: str) -> str:
    return f'{{"hash":"{claimed}",{body[1:]}\n'


def from_lines(lines: Iterable[bytes]) -> Iterable[tuple[str, bytes]]:
    """The hash and the body in each line of an export. Line ends and a byte-order mark are not hashed."""
    bare = filter(None, (line.removeprefix(b"\xef\xbb\xbf").strip() for line in lines))
    for seq, line in enumerate(bare, 1):
        if not line.startswith(_LEAD) or line[_BODY_AT - 2 : _BODY_AT] != b'",':
            raise BrokenLedger(seq, "its line is not as `trader ledger export` writes it, in UTF-8")
        yield line[len(_LEAD) : _BODY_AT - 2].decode("latin-1"), b"{" + line[_BODY_AT:]


def verify(chain: Iterable[tuple[str, bytes]], witnesses: Mapping[int, str] | None = None) -> Audit:
    """Raises `BrokenLedger` at the first bad entry. `witnesses` are hashes that were seen earlier, by seq."""
    audit, witnesses = Audit(), witnesses or {}
    for claimed, body in chain:
        audit.add(claimed, body)
        if witnesses.get(audit.seq, claimed) != claimed:
            raise BrokenLedger(
                audit.seq, "it is not what the witness saw, so it or an earlier one was rewritten"
            )
    if witnesses and max(witnesses) > audit.seq:
        raise BrokenLedger(audit.seq + 1, f"the ledger was cut short; a witness saw entry {max(witnesses)}")
    return audit
