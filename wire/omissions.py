"""What is left out of a publisher's file. Nobody here can mend it, so a blemish costs only its own row."""

from collections.abc import Callable
from typing import NoReturn

from wire.errors import Malformed

LeaveOut = Callable[[str], None]
"""A reader calls it with each row or game that it cannot read, and why."""


def refuse(fault: str) -> NoReturn:
    """The `LeaveOut` of a caller that must have the whole file."""
    raise Malformed(fault)


def counted(faults: list[str]) -> str:
    """The end of a line that says what a file gave."""
    return f"; {len(faults):,} left out, first {faults[0].rstrip('.')}" if faults else ""
