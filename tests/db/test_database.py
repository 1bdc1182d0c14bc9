from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from db import schema
from db.archive import Collection
from db.database import Busy, Database, DatabaseTrouble
from db.state import Document
from wire.errors import BadInput

NOTE = Document("note", dict[str, Decimal])


@pytest.fixture
def opened(database_url):
    with closing(Database(database_url)) as database:
        yield database


def test_migrations_build_the_declared_schema(opened):
    with opened.reading() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


def test_database_from_a_newer_release_is_refused(opened, database_url):
    with opened.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(BadInput, match="newer release"):
        Database(database_url)


@pytest.mark.parametrize("statement", ["UPDATE ledger SET body = 'x'", "DELETE FROM ledger"])
def test_ledger_refuses_changes(opened, statement):
    with opened.writing() as connection:
        connection.execute(schema.ledger.insert(), {"seq": 1, "hash": "h", "kind": "k", "body": "{}"})
    with pytest.raises(DatabaseTrouble, match="append-only"), opened.writing() as connection:
        connection.exec_driver_sql(statement)


def test_failed_transaction_leaves_nothing(opened):
    with pytest.raises(KeyError), opened.writing():
        NOTE.put(opened, {"cash": Decimal("0.1")})
        raise KeyError
    assert NOTE.get(opened) is None


def test_second_ticker_is_refused_until_the_first_lets_go(opened, database_url):
    with closing(Database(database_url)) as other:
        with opened.lock(), pytest.raises(Busy), other.lock():
            pass
        with other.lock():
            NOTE.put(other, {"cash": Decimal("0.1")})
    assert NOTE.get(opened) == {"cash": Decimal("0.1")}


def test_eastern_time_and_exact_money_come_back_as_utc_and_exact(opened):
    evening = datetime(2026, 7, 9, 19, 5, tzinfo=ZoneInfo("America/New_York"))
    with opened.writing() as connection:
        connection.execute(schema.quotes.insert(), {"at": evening, "ticker": "T", "bid": Decimal("0.4275")})
        row = connection.execute(sa.select(schema.quotes)).one()
    assert (row.at, row.at.tzinfo, row.bid) == (
        datetime(2026, 7, 9, 23, 5, tzinfo=UTC),
        UTC,
        Decimal("0.4275"),
    )


def test_archive_keeps_one_record_per_key_in_order_of_day(opened):
    scores = Collection("scores", int)
    scores.put(opened, [("b", date(2026, 4, 1), 1), ("a", date(2026, 4, 2), 2)])
    scores.put(opened, [("a", date(2026, 4, 2), 3)])
    assert scores.read(opened) == [1, 3]
    assert scores.keys(opened, first=date(2026, 4, 2)) == {"a"}


@pytest.mark.parametrize("url", ["mysql://user:secret@localhost/x", "secret", "sqlite://"])
def test_unusable_url_is_named_but_not_quoted(url):
    with pytest.raises(BadInput, match="DATABASE_URL") as error:
        Database(url)
    assert "secret" not in str(error.value)
