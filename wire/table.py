"""The one reader of users' tables: CSV, plain or gzipped, as programs and spreadsheets save it.

A layout is a Struct. Each field is a column, found by name whatever its case or spacing, and checked by
pydantic against its annotation. A field with a default may be blank or absent; one that allows None may
be blank. A `ValueError` from `__post_init__` refuses the row.
"""

import csv
import difflib
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice, product
from operator import itemgetter
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import msgspec
from pydantic import ConfigDict, TypeAdapter, ValidationError

from wire.errors import BadInput
from wire.notation import Notation
from wire.omissions import LeaveOut
from wire.text import decode

Row = TypeVar("Row", bound=msgspec.Struct)

MAX_BYTES = 256 * 2**20
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-"})
"""What programs and spreadsheets write for a blank, in small letters."""
_TITLE_ROWS = 30
_HEAD = 2**20
_REMEMBERED = 20_000
_MISSPELT = 0.8
"""The likeness of `modle` to `model`."""
_GARBLED = "\N{REPLACEMENT CHARACTER}"
_VALUE = dict.__getitem__
"""It still calls `__missing__`, and is quicker than indexing a subclass."""
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Also:
    """Other names for a column: `day: Annotated[date, Also("date", "game_date")]`. The first found wins."""

    def __init__(self, *names: str) -> None:
        self.names = names


class NearMiss:
    """On an optional column that must not be overlooked. A table that lacks it is refused if a header that
    nothing reads is a slip of its name, or fits `pattern` when in small letters and without punctuation."""

    def __init__(self, pattern: str = "") -> None:
        self.pattern = pattern

    def fits(self, title: str, name: str) -> bool:
        letters = re.sub(r"[\W_]", "", title).casefold()
        likeness = difflib.SequenceMatcher(None, letters, name).ratio()
        is_slip = abs(len(letters) - len(name)) < 2 and likeness >= _MISSPELT
        return is_slip or bool(letters and re.fullmatch(self.pattern, letters))


def read_table(path: Path, layout: type[Row], *, day_first: bool = False) -> Iterator[Row]:
    """The file's rows, or `BadInput` at the first that is wrong. `day_first` settles 01/02/2024."""
    return parse_table(read_text(path), str(path), layout, day_first=day_first)


def read_text(path: Path) -> str:
    """A user's file, plain or gzipped."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise BadInput(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if len(content) > MAX_BYTES:
        raise BadInput(f"{path} is larger than {MAX_BYTES >> 20} MB. Split it.")
    if content.startswith(_WORKBOOKS):
        raise BadInput(f"{path} is a workbook or a zip archive. Save the table as CSV.")
    return decode(content, str(path))


def parse_table(
    text: str, name: str, layout: type[Row], *, day_first: bool = False, leave_out: LeaveOut | None = None
) -> Iterator[Row]:
    """`name` is what errors call it. With `leave_out`, a wrong line goes there and the rest is read."""
    content = text.encode()
    fields = msgspec.structs.fields(layout)
    delimiter, header_line, header = _header(content, name, fields)
    notation = Notation(content, delimiter, day_first)
    width = len(header)
    places = [_place(field, header, name) for field in fields]
    unread = [title for at, title in enumerate(header) if at not in places]
    for field, at in zip(fields, places, strict=True):
        if at < 0:
            _refuse_near_miss(field, unread, name)
    columns = [
        (_Times if _is_any_time(field.type) else _Column)(field, header[at] if at >= 0 else "", notation)
        for field, at in zip(fields, places, strict=True)
    ]
    build, pick = _builder(layout), itemgetter(*places, -1)  # The extra one keeps it a tuple.
    lines, done = islice(_lines(content), header_line, None), header_line
    # A publisher's lines are read one by one, so a quote that is left open spoils no other.
    for part in ([line] for line in lines) if leave_out else [lines]:
        reader = csv.reader(part, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if len(cells) != width:
                    cells = _fitted(cells, width, whole=content.endswith((b"\n", b"\r")))
                if (cells[0].strip() or "".join(cells).strip()) and cells != header:
                    cells.append("")  # What an absent column, at -1, reads.
                    yield build(*map(_VALUE, columns, pick(cells)))
        except (ValueError, csv.Error) as error:
            fault = f"{name}, line {done + reader.line_num}: {error}"
            if leave_out is None:
                raise BadInput(fault) from None
            leave_out(fault)
        done += reader.line_num


def closest_layout(text: str, layouts: Sequence[type[msgspec.Struct]]) -> type[msgspec.Struct]:
    """The first of those whose required columns the table has the greatest share of."""
    content = text[:_HEAD].encode()

    def lacking(layout: type[msgspec.Struct]) -> float:
        required = [field for field in msgspec.structs.fields(layout) if field.required]
        return len(_best_header(content, required)[0]) / len(required)

    return min(layouts, key=lacking)


def _builder(layout: type[Row]) -> Callable[..., Row]:
    """From values in the order of the fields, even if some are keyword-only."""
    names = layout.__struct_fields__
    if layout.__match_args__ == names:
        return layout
    return lambda *values: layout(**dict(zip(names, values, strict=True)))


def _lines(content: bytes) -> Iterator[str]:
    """As UTF-8, a large table takes a quarter of the memory that `StringIO` would."""
    return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")


def _header(
    content: bytes, name: str, fields: Sequence[msgspec.structs.FieldInfo]
) -> tuple[str, int, list[str]]:
    """The delimiter, line number and cells of the first line that names every required column."""
    required = [field for field in fields if field.required]
    lacking, found = _best_header(content, required)
    if not lacking:
        return found
    raise BadInput(
        f"{name} has no column {', '.join(field.encode_name for field in lacking)}. "
        f"It needs a header row with: {', '.join(field.encode_name for field in required)}."
    )


def _best_header(
    content: bytes, required: Sequence[msgspec.structs.FieldInfo]
) -> tuple[Sequence[msgspec.structs.FieldInfo], tuple[str, int, list[str]]]:
    """The fewest columns that any of the first lines lacks, and that line if it lacks none."""
    lacking = required
    for number, line in enumerate(islice(_lines(content), _TITLE_ROWS), 1):
        for delimiter in ",;\t|":
            cells = next(
                csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
            )
            found = set(map(_plain, cells))
            absent = [field for field in required if found.isdisjoint(_names(field))]
            if not absent:
                return (), (delimiter, number, cells)
            lacking = min(lacking, absent, key=len)
    return lacking, ("", 0, [])


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _names(field: msgspec.structs.FieldInfo) -> list[str]:
    others = [name for note in get_args(field.type) if isinstance(note, Also) for name in note.names]
    return [_plain(name) for name in (field.encode_name, *others)]


def _place(field: msgspec.structs.FieldInfo, header: Sequence[str], file: str) -> int:
    found = [_plain(cell) for cell in header]
    for name in _names(field):
        if found.count(name) > 1:
            raise BadInput(f"{file} has more than one column named {field.encode_name}. Keep one.")
        if name in found:
            return found.index(name)
    return -1


def _refuse_near_miss(field: msgspec.structs.FieldInfo, unread: Sequence[str], file: str) -> None:
    for note, title in product(get_args(field.type), unread):
        if isinstance(note, NearMiss) and note.fits(title, _plain(field.encode_name)):
            raise BadInput(
                f"{file} has a column {title.strip()[:60]!r}, which would be ignored. If it means "
                f"{field.encode_name}, name it so. If not, add a blank column {field.encode_name}."
            )


def _fitted(cells: list[str], width: int, *, whole: bool) -> list[str]:
    """Some programs pad rows, and some drop trailing blanks. A file that was cut off is not either."""
    if "".join(cells[width:]).strip():
        raise ValueError(
            f"{len(cells)} cells under {width} columns. Put quotes round a value with a comma in it."
        )
    if len(cells) < width and not whole and any(cells):
        raise ValueError(f"{len(cells)} cells under {width} columns. The file may have been cut short.")
    return cells[:width] + [""] * (width - len(cells))


def _kinds(annotation: Any) -> set[Any]:
    """The plain types under any `Annotated` and `|`."""
    arguments = get_args(annotation)
    if get_origin(annotation) is Annotated:
        return _kinds(arguments[0])
    return (
        set().union(*map(_kinds, arguments)) if get_origin(annotation) in (Union, UnionType) else {annotation}
    )


def _is_any_time(annotation: Any) -> bool:
    """A time that has nothing to be checked against."""
    kind, *notes = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    return kind in (datetime, datetime | None) and all(isinstance(note, Also) for note in notes)


class _Column(dict[str, Any]):
    """Values by their text. Columns repeat themselves, so most cells are never parsed."""

    def __init__(self, field: msgspec.structs.FieldInfo, title: str, notation: Notation) -> None:
        self.title = title.strip()
        self.field = field
        self.kinds = _kinds(field.type)
        self.standard = notation.reader(self.kinds)
        self.check = TypeAdapter(field.type, config=ConfigDict(allow_inf_nan=False)).validator.validate_python

    def __missing__(self, cell: str) -> Any:
        text = " ".join(cell.split())
        if _GARBLED in text:
            raise self._refusal(text, "a character of it has been lost")
        if text.lower() in MISSING and not (text and str in self.kinds):
            value = self._blank()
        else:
            try:
                value = self.check(self.standard(text))
            except ValidationError as error:
                raise self._refusal(text, error.errors()[0]["msg"].removeprefix("Value error, ")) from None
            except (ValueError, OverflowError) as error:
                raise self._refusal(text, str(error)) from None
        if len(self) > _REMEMBERED:
            self.clear()
        self[cell] = value
        return value

    def _blank(self) -> Any:
        if not self.field.required:
            return self.field.default
        if type(None) not in self.kinds:
            raise ValueError(f"{self.title} is blank. Fill it in or remove the row.")
        return None

    def _refusal(self, text: str, why: str) -> ValueError:
        return ValueError(f"{self.title} is {text[:60]!r}. {why[0].upper()}{why[1:]}.")


class _Times(_Column):
    """Times seldom repeat, so one that is plainly written in UTC takes the short way."""

    def __missing__(self, cell: str) -> Any:
        try:
            moment = datetime.fromisoformat(cell)
        except ValueError:
            return super().__missing__(cell)
        return moment if moment.tzinfo is UTC else super().__missing__(cell)
