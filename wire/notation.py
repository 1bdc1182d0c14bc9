"""How one table writes its numbers and dates. What the rest of it does not settle is refused."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import cached_property

_PLAIN = re.compile(r"-?(0\.\d+|\d+(\.\d\d?|\.\d{4,})?)", re.ASCII)
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)([ T]00:00(:00)?)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)( 0?0:00(:00)?)?")
_TYPESET = {ord("\N{MINUS SIGN}"): "-", ord("$"): ""} | {
    code + 0xFEE0: chr(code) for code in b"+,-.0123456789"
}
"""The last are the full-width forms that East Asian keyboards type."""
_WORDED = ("%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")


class Notation:
    def __init__(self, content: bytes, delimiter: str, day_first: bool) -> None:
        self._content = content
        self._delimiter = delimiter
        self._told_day_first = day_first

    def reader(self, kinds: Collection[type]) -> Callable[[str], object]:
        """What puts a cell of one of these types into the form that pydantic expects."""
        if datetime in kinds:
            return self._moment
        if date in kinds:
            return self._day
        return self._number if any(kind in kinds for kind in (int, float, Decimal)) else str

    def _number(self, text: str) -> str:
        """With a decimal point, and no grouping or units."""
        if _PLAIN.fullmatch(text):
            return text
        text = text.translate(_TYPESET).strip()
        if text.endswith("%"):
            try:
                return str(Decimal(self._number(text.rstrip("% "))) / 100)
            except ArithmeticError:
                raise ValueError("that is not a number") from None
        if _EITHER.fullmatch(text):
            mark = text[-4]
            if self._decimal_mark is None and not (mark == "." and self._delimiter != ";"):
                raise ValueError(
                    "that could be thousands or a fraction. Write it with no thousands separator"
                )
            return text.replace(mark, "." if self._decimal_mark in (mark, None) else "")
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "")
        return text.replace(",", ".")

    def _day(self, text: str) -> date:
        if found := _YEAR_FIRST.fullmatch(text):
            return date(int(found[1]), int(found[2]), int(found[3]))
        if found := _YEAR_LAST.fullmatch(text):
            first, second, year = int(found[1]), int(found[3]), int(found[4])
            if year < 100:
                year += 1900 if year > 68 else 2000
            if self._day_first is None and first != second:
                raise ValueError("the day could be the month. Write dates as YYYY-MM-DD")
            return date(year, second, first) if self._day_first else date(year, first, second)
        for form in _WORDED:
            with suppress(ValueError):
                return datetime.strptime(text, form).date()  # noqa: DTZ007
        raise ValueError("write dates as YYYY-MM-DD")

    @staticmethod
    def _moment(text: str) -> datetime:
        try:
            moment = datetime.fromisoformat(text.replace(" UTC", "Z"))
        except ValueError:
            moment = None
        if moment is None or moment.tzinfo is None:
            raise ValueError("write times with their zone, as 2026-07-11T17:05:00Z")
        return moment.astimezone(UTC)

    @cached_property
    def _decimal_mark(self) -> str | None:
        edge = '"' if self._delimiter == "," else '"' + re.escape(self._delimiter)
        fraction = r"[-+$ ]*(0{0}\d+|\d+{0}(\d\d?|\d{{4,}}))"
        comma = self._has(rf"[{edge}]{fraction.format(',')}[{edge}\r\n]")
        point = self._has(rf'[\n",;|\t]{fraction.format("[.]")}[\r\n",;|\t]')
        return None if comma == point else "," if comma else "."

    @cached_property
    def _day_first(self) -> bool | None:
        if self._told_day_first:
            return True
        late, any_, year = r"(1[3-9]|2\d|3[01])", r"\d\d?", r"(\d{4}|\d\d)(?![-/.\d])"
        day = self._has(rf"(?<![-/.\d]){late}[-/.]{any_}[-/.]{year}")
        month = self._has(rf"(?<![-/.\d]){any_}[-/.]{late}[-/.]{year}")
        return None if day == month else day

    def _has(self, pattern: str) -> bool:
        return re.search(pattern.encode(), self._content) is not None
