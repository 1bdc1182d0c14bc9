"""Synthetic tables, as programs and spreadsheets save them."""

import gzip
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Annotated

import pytest
from msgspec import Struct

from wire import table
from wire.errors import BadInput
from wire.table import Also, parse_table, read_table


class Row(Struct, kw_only=True):
    club: Annotated[str, Also("team")]
    game_day: date
    amount: Decimal | None
    at: datetime | None = None


CLEAN = "club,game_day,amount\nBOS,2026-04-13,1234.5\nAtlético,2026-04-02,\n"
ROWS = [
    Row(club="BOS", game_day=date(2026, 4, 13), amount=Decimal("1234.5")),
    Row(club="Atlético", game_day=date(2026, 4, 2), amount=None),
]


def parse(text, **options):
    return list(parse_table(text, "a.csv", Row, **options))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",\n", "\n"),
        CLEAN.replace(",\n", ",#N/A\n"),
        CLEAN.replace("1234.5", '"$1,234.50"'),
        CLEAN.replace("1234.5", "\uff11\xa0\uff1234\uff0e5"),
        CLEAN + "\n,,\n" + "club,game_day,amount\n",
        "My clubs,,\n\n" + CLEAN.replace("club,game_day", " TEAM ,Game Day"),
        "sep=;\nclub;game_day;amount\nBOS;13.04.2026;1.234,5\nAtlético;02.04.2026;\n",
        "amount,note,game_day,club\n1234.5,x,4/13/26,BOS\n,,4/2/26,Atlético",
    ],
)
def test_saved_another_way_reads_the_same(text):
    assert parse(text) == ROWS


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("BOS,01/02/2026,1\n", "a.csv, line 3: game_day is '01/02/2026'. The day could be the month"),
        ("BOS,2026-02-30,1\n", "game_day is '2026-02-30'"),
        ("BOS,46113,1\n", "YYYY-MM-DD"),
        ('BOS,2026-04-13,"1,234"\n', "thousands or a fraction"),
        ("BOS,2026-04-13,inf\n", "finite"),
        ("BOS,2026-04-13,lots\n", "amount is 'lots'"),
        ("BOS,2026-04-13,1,5\n", "4 cells under 3 columns"),
        (",2026-04-13,1\n", "club is blank"),
        ("BOS,2026-04-13", "cut short"),
        ('"BOS,2026-04-13,1\nNYY,2026-04-13,1\n', "unexpected end"),
    ],
)
def test_bad_or_ambiguous_row_is_refused_by_line_and_value(rows, words):
    with pytest.raises(BadInput) as refusal:
        parse("Title\nclub,game_day,amount\n" + rows)
    assert words in str(refusal.value)


def test_rest_of_the_file_or_the_caller_settles_what_one_value_does_not():
    header = "club;game_day;amount\n"
    assert parse(header + "A;01/02/2026;1,909\nB;01/02/2026;2,1\n", day_first=True)[0] == Row(
        club="A", game_day=date(2026, 2, 1), amount=Decimal("1.909")
    )
    assert parse(header + "A;2026-02-01;1.909\nB;2026-02-01;2,1\n")[0].amount == 1909


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("club", ["Atlético", "King\N{RIGHT SINGLE QUOTATION MARK}s Lynn", "£5 €"])
def test_file_reads_the_same_in_each_encoding_that_people_save(tmp_path, encoding, club):
    (tmp_path / "a.csv").write_text(CLEAN.replace("Atlético", club), encoding)
    assert [row.club for row in read_table(tmp_path / "a.csv", Row)] == ["BOS", club]


@pytest.mark.parametrize("line", ['"NYY,2026-04-13,1', "NYY,2026-04-13,1,5", "N\ufffdY,2026-04-13,1"])
def test_publishers_bad_line_is_left_out_by_number(line):
    faults = []
    assert parse(CLEAN.replace("Atl", f"{line}\nAtl"), leave_out=faults.append) == ROWS
    assert [fault[:14] for fault in faults] == ["a.csv, line 3:"]


def test_time_is_taken_to_utc():
    [row] = parse("club,game_day,amount,at\nA,2026-04-01,,2026-04-01 19:05-04:00\n")
    assert (row.at, row.at.tzinfo) == (datetime(2026, 4, 1, 23, 5, tzinfo=UTC), UTC)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", b"", "has no column"),
        ("a.csv", b"club,amount\nBOS,1\n", "has no column game_day. It needs"),
        ("a.csv", b"club,game_day,amount,Amount\n", "more than one column"),
        ("a.csv", b"PK\x03\x04\x14\x00", "is a workbook"),
        ("a.csv", b"club\x81\x8d", "Save it as UTF-8"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        ("a.csv.gz", gzip.compress(b"0" * 5000), "larger than"),
        ("absent.csv", None, "No such file"),
    ],
    ids=range(8),
)
def test_unusable_file_is_refused_with_its_cause(tmp_path, monkeypatch, name, content, words):
    monkeypatch.setattr(table, "MAX_BYTES", 1000)
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(BadInput, match=words):
        list(read_table(tmp_path / name, Row))
