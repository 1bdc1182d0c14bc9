from contextlib import closing
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from db import chain
from db.chain import BrokenLedger
from db.database import Database, DatabaseTrouble
from db.ledger import Ledger, stored_chain, verify_stored
from strategy.accounting import entries

AT = datetime(2026, 6, 1, tzinfo=UTC)


def deposit(ledger, amount=1):
    return ledger.record(
        entries.Deposit(portfolio="strict", amount=Decimal(amount)), AT, entries.Mode.PAPER, "p"
    )


def opened(database):
    ledger = Ledger(database)
    ledger.record(entries.Opening(format=entries.FORMAT, exchange="prod"), AT, entries.Mode.PAPER, "p")
    return ledger


def export(database):
    return [chain.to_line(*link).encode() for link in stored_chain(database)]


def first_bad(lines, witnesses=None):
    with pytest.raises(BrokenLedger) as broken:
        chain.verify(chain.from_lines(lines), witnesses)
    return broken.value.seq


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    with closing(Database(f"sqlite:///{tmp_path_factory.mktemp('ledger') / 'a.db'}")) as database:
        ledger = opened(database)
        for amount in range(2, 13):
            deposit(ledger, amount)
        ledger.commit()
        return export(database)


@pytest.fixture
def filled(database_url):
    with closing(Database(database_url)) as database:
        ledger = opened(database)
        for amount in (1, 2):
            deposit(ledger, amount)
        ledger.commit()
        yield database


def tamper(database, statement):
    with database.writing() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("DROP TRIGGER ledger_no_update")
            connection.exec_driver_sql("DROP TRIGGER ledger_no_delete")
        else:
            connection.exec_driver_sql("DROP TRIGGER ledger_append_only ON ledger")
        connection.exec_driver_sql(statement)


def test_export_verifies_and_adds_up_even_after_windows_has_saved_it(lines):
    saved = [b"\xef\xbb\xbf" + lines[0], *(line.replace(b"\n", b"\r\n") for line in lines[1:]), b"\r\n"]
    assert chain.verify(chain.from_lines(saved)).portfolios["paper/strict"].cash == 77


@given(st.integers(0, 11), st.data())
def test_any_changed_byte_names_its_entry(lines, index, data):
    line = bytearray(lines[index])
    line[data.draw(st.integers(0, len(line) - 2))] ^= data.draw(st.integers(1, 255))
    assert first_bad([*lines[:index], bytes(line), *lines[index + 1 :]]) == index + 1


@given(st.integers(0, 10))
def test_removed_entry_is_named(lines, index):
    assert first_bad(lines[:index] + lines[index + 1 :]) == index + 1


@given(st.permutations(range(12)).filter(lambda order: order != sorted(order)))
def test_reordering_names_the_first_entry_out_of_place(lines, order):
    assert first_bad([lines[i] for i in order]) == 1 + next(at for at, i in enumerate(order) if at != i)


def test_entry_rewritten_with_a_fresh_hash_is_named(lines):
    _, body = list(chain.from_lines(lines))[4]
    forged = body.replace(b'"amount":"5"', b'"amount":"500"')
    assert (
        first_bad([*lines[:4], chain.to_line(chain.digest(forged), forged.decode()).encode(), *lines[5:]])
        == 5
    )


def test_only_a_witness_shows_that_an_export_was_cut_short_or_wholly_rewritten(lines):
    seen = chain.verify(chain.from_lines(lines))
    assert chain.verify(chain.from_lines(lines[:9])).seq == 9
    assert first_bad(lines[:9], {seen.seq: seen.hash}) == 10
    assert first_bad(lines, {7: seen.hash}) == 7


@pytest.mark.parametrize(
    ("statement", "seq"),
    [
        ("UPDATE ledger SET body = replace(body, 'paper', 'live') WHERE seq = 2", 2),
        ("DELETE FROM ledger WHERE seq = 2", 2),
        ("DELETE FROM ledger WHERE seq = 3", 3),
        ("""UPDATE portfolios SET body = replace(body, '"cash":"3"', '"cash":"9"')""", 3),
    ],
)
def test_tampered_database_fails_verify(filled, statement, seq):
    assert verify_stored(filled).seq == 3
    tamper(filled, statement)
    with pytest.raises(BrokenLedger) as broken:
        verify_stored(filled)
    assert broken.value.seq == seq


def test_ledger_that_lost_its_last_entry_is_not_written_to(filled):
    tamper(filled, "DELETE FROM ledger WHERE seq = 3")
    with pytest.raises(BrokenLedger):
        Ledger(filled)


def test_second_of_two_writers_fails_and_stays_failed(filled):
    first, second = Ledger(filled), Ledger(filled)
    deposit(first, 10)
    deposit(second, 20)
    first.commit()
    for _ in range(2):
        with pytest.raises(DatabaseTrouble):
            second.commit()
    assert verify_stored(filled).portfolios["paper/strict"].cash == 13
