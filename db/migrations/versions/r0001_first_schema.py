"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SEQ = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "ledger",
        sa.Column("seq", SEQ, primary_key=True, autoincrement=False),
        *_required(hash=sa.Text, kind=sa.Text),
        sa.Column("bet", sa.Text),
        *_required(body=sa.Text),
    )
    op.create_index("ledger_kind", "ledger", ["kind", "seq"])
    op.create_index("ledger_bet", "ledger", ["bet", "seq"])
    _make_ledger_append_only()

    op.create_table("portfolios", *_keys(key=sa.Text), *_required(body=sa.Text))
    op.create_table(
        "positions",
        sa.Column("id", SEQ, primary_key=True, autoincrement=False),
        *_required(portfolio=sa.Text, family=sa.Text, status=sa.Text),
        *_required(current=sa.Boolean, changed=sa.BigInteger, body=sa.Text),
    )
    op.create_index("positions_current", "positions", ["current"])
    op.create_index("positions_portfolio", "positions", ["portfolio", "status", "id"])
    op.create_index("positions_family", "positions", ["family", "status", "portfolio", "id"])
    op.create_index("positions_status", "positions", ["status", "id", "family"])
    op.create_index("positions_changed", "positions", ["changed"])

    op.create_table("receipts", *_keys(key=sa.Text), *_required(seq=sa.BigInteger))
    op.create_index("receipts_seq", "receipts", ["seq"])
    op.create_table("state", *_keys(key=sa.Text), *_required(body=sa.LargeBinary))
    op.create_table(
        "quotes",
        *_keys(at=sa.BigInteger, ticker=sa.Text),
        *(sa.Column(name, sa.BigInteger) for name in ("bid", "ask", "bid_size", "ask_size")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "sightings", *_keys(game=sa.Text, what=sa.Text, at=sa.BigInteger), *_required(value=sa.Text)
    )
    op.create_table(
        "archive", *_keys(collection=sa.Text, key=sa.Text), *_required(day=sa.Date, body=sa.LargeBinary)
    )
    op.create_index("archive_day", "archive", ["collection", "day", "key"])


def _keys(**types: type[sa.types.TypeEngine[Any]]) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, primary_key=True, autoincrement=False) for name, kind in types.items()]


def _required(**types: type[sa.types.TypeEngine[Any]]) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _make_ledger_append_only() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE FUNCTION ledger_refuse() RETURNS trigger LANGUAGE plpgsql AS "
            "$$ BEGIN RAISE EXCEPTION 'the ledger is append-only'; END $$"
        )
        op.execute(
            "CREATE TRIGGER ledger_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger "
            "FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse()"
        )
        return
    refuse = "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"
    op.execute(f"CREATE TRIGGER ledger_no_update BEFORE UPDATE ON ledger {refuse}")
    op.execute(f"CREATE TRIGGER ledger_no_delete BEFORE DELETE ON ledger {refuse}")
    # INSERT OR REPLACE removes a row without firing the delete trigger.
    op.execute(
        "CREATE TRIGGER ledger_no_replace BEFORE INSERT ON ledger "
        f"WHEN EXISTS (SELECT 1 FROM ledger WHERE seq = NEW.seq) {refuse}"
    )
