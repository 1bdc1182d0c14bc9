"""The hash chain, and its check. It needs no database.

An entry's body is one line of JSON that holds its `seq` and the `prev` entry's hash. Its hash is the
SHA-256 of those bytes. An exported line is the body with `"hash":"...",` put in after the first brace.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import msgspec

from strategy.accounting.entries import AnyEntry, Entry, kind
from strategy.accounting.journal import apply_to_portfolios
from strategy.accounting.portfolio import Portfolio
from strategy.audit.accounts import check_account
from strategy.audit.fields import check_fields
from strategy.audit.invalid import InvalidEntry, require
from strategy.audit.sequence import Sequence
from strategy.audit.skill import Skill
from wire.errors import Problem

GENESIS = "0" * 64
MAX_BODY = 2**20
MAX_LINE = 2**26
"""Format 1 did not bound an entry, which could hold as much of a feed's text as a reply did."""
_UNACCOUNTABLE = "its numbers, times or text are beyond reading"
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

    witnesses: Mapping[int, str] = field(default_factory=dict)
    """Hashes that were seen earlier, by seq."""
    seq: int = 0
    hash: str = GENESIS
    portfolios: dict[str, Portfolio] = field(default_factory=dict)
    sequence: Sequence = field(default_factory=Sequence)
    skill: Skill = field(default_factory=Skill)

    def add(self, claimed: str, body: bytes) -> Entry:
        """Check the next entry and account for it."""
        seq = self.seq + 1
        if digest(body) != claimed:
            raise BrokenLedger(seq, "its bytes do not match its hash, so it was edited")
        try:
            entry = read(body)
        except InvalidEntry as invalid:
            raise BrokenLedger(seq, invalid.fault) from None
        if entry.seq != seq:
            raise BrokenLedger(seq, f"it is missing or out of order; entry {entry.seq} is in its place")
        if entry.prev != self.hash:
            raise BrokenLedger(max(1, self.seq), f"entry {seq} does not follow from it, so one was rewritten")
        if self.witnesses.get(seq, claimed) != claimed:
            raise BrokenLedger(seq, "it is not what the witness saw, so it or an earlier one was rewritten")
        try:
            self._admit(entry)
        except InvalidEntry as invalid:
            fault = f"Stakebook could not have written this {kind(entry)} entry: {invalid.fault}"
            raise BrokenLedger(seq, fault) from None
        except (ArithmeticError, ValueError):
            raise BrokenLedger(seq, _UNACCOUNTABLE) from None
        self.seq, self.hash = seq, claimed
        return entry

    def finish(self) -> None:
        """Call it after the last entry."""
        if (seen := max(self.witnesses, default=0)) > self.seq:
            raise BrokenLedger(self.seq + 1, f"the ledger was cut short; a witness saw entry {seen}")

    def _admit(self, entry: Entry) -> None:
        strict = self.sequence.strict
        check_fields(entry, strict)
        check_account(self.portfolios, entry, strict)
        self.sequence.add(entry)
        self.skill.add(entry, self.sequence)
        apply_to_portfolios(self.portfolios, entry)


def admit(entry: Entry, portfolios: Mapping[str, Portfolio]) -> bytes:
    """A new entry's body. Raises `InvalidEntry` if it fails a check that needs no earlier entry."""
    try:
        body = encode(entry)
        require(len(body) <= MAX_BODY, "it is too long")
        stored = read(body)
        check_fields(stored, strict=True)
        check_account(portfolios, stored, strict=True)
    except (ArithmeticError, ValueError):
        raise InvalidEntry(_UNACCOUNTABLE) from None
    return body


def read(body: bytes) -> Entry:
    """The entry, if every JSON reader would see the same one in these bytes."""
    try:
        entry: Entry = decode(body)
        if (rewritten := encode(entry)) != body:
            _check_spelling(body, rewritten)
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
        raise InvalidEntry(f"it is not an entry that this release knows ({cause})") from None
    return entry


def _check_spelling(body: bytes, rewritten: bytes) -> None:
    """An older release's entry lacks the fields that were added since. No other difference is honest."""
    if body[:1] != b"{" or body[-1:] != b"}" or b"\n" in body or b"\r" in body:
        raise ValueError("it is not one line")
    written = json.loads(body, object_pairs_hook=_without_repeats)
    if missing := set(Entry.__struct_fields__) - written.keys():
        raise ValueError(f"it has no `{min(missing)}`")
    known = msgspec.json.decode(rewritten)
    for key, value in written.items():
        if key not in known:
            raise ValueError(f"it has an unknown key, {key!r}")
        if not _is_within(value, known[key]):
            raise ValueError(f"its `{key}` is not written as Stakebook writes it")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(unique := dict(pairs)) < len(pairs):
        raise ValueError("it has a key twice")
    return unique


def _is_within(written: object, known: object) -> bool:
    if isinstance(written, dict) and isinstance(known, dict):
        return all(key in known and _is_within(value, known[key]) for key, value in written.items())
    if isinstance(written, list) and isinstance(known, list):
        return len(written) == len(known) and all(map(_is_within, written, known))
    return written == known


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
    """Raises `BrokenLedger` at the first bad entry."""
    audit = Audit(witnesses or {})
    for claimed, body in chain:
        audit.add(claimed, body)
    audit.finish()
    return audit
