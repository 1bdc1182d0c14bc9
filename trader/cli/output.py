"""How a command hands over its result: files first, and then tables or JSON."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import typer

from trader.cli.options import save

File = tuple[Path | None, Callable[[Path], bytes]]
"""The value of an option such as `--out`, and what makes that file's content."""


def deliver(
    figures: object, print_tables: Callable[[], None], *, as_json: bool, files: Iterable[File] = ()
) -> None:
    """Printing comes last, because it ends the command if the reader has gone, as `head` does."""
    for path, content in files:
        if path:
            save(path, content(path))
    if as_json:
        print_json(_named(figures))
    else:
        print_tables()


def print_json(value: object) -> None:
    import msgspec

    typer.echo(msgspec.json.format(msgspec.json.encode(value)).decode())


def _named(value: Any) -> Any:
    """With each named tuple as an object, which JSON would otherwise hold as a bare list."""
    if hasattr(value, "_asdict"):
        return _named(value._asdict())
    if is_dataclass(value):
        return {field.name: _named(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _named(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_named(each) for each in value]
    if isinstance(value, float):
        return float(value)  # NumPy's floats are a subclass, which msgspec refuses.
    return str(value) if isinstance(value, Path) else value
