"""The rows that hold entries, positions and portfolios: for writing them, and for checking them."""

from typing import Any

import msgspec
from msgspec.structs import replace

from db.chain import encode
from strategy.accounting.entries import Entry, kind
from strategy.accounting.portfolio import Portfolio
from strategy.accounting.position import Position

decode_position = msgspec.json.Decoder(Position).decode
decode_portfolio = msgspec.json.Decoder(Portfolio).decode


def entry_row(entry: Entry, digest: str, body: str) -> dict[str, Any]:
    bet = getattr(entry, "bet", None)
    return {"seq": entry.seq, "hash": digest, "kind": kind(entry), "bet": bet, "body": body}


def position_row(portfolio: str, position: Position, current: bool, changed: int) -> dict[str, Any]:
    return {
        "id": position.id,
        "portfolio": portfolio,
        "family": position.family,
        "status": position.status.value,
        "current": current,
        "changed": changed,
        "body": encode(position).decode(),
    }


def portfolio_row(portfolio: Portfolio) -> dict[str, Any]:
    return {"key": portfolio.key, "body": encode(replace(portfolio, positions={})).decode()}
