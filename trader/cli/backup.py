"""`trader ledger backup` and `restore`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from trader.cli.options import opened
from wire.errors import BadInput, Problem


def backup(
    file: Annotated[Path | None, typer.Argument(dir_okay=False, help="A new file. Default: stdout.")] = None,
) -> None:
    """Save the whole database. Keep it private: it has your order ids and manual holdings."""
    from db.backup import back_up

    try:
        with opened() as database, _created(file) if file else nullcontext(_piped(sys.stdout.buffer)) as out:
            saved = back_up(database, out)
            out.flush()
    except OSError as error:
        raise Problem(f"The backup could not be written: {error.strerror}") from None
    typer.echo(f"Backed up {saved.rows:,} rows. Head {saved.seq}:{saved.hash}", err=file is None)


def restore(
    file: Annotated[
        Path | None, typer.Argument(exists=True, dir_okay=False, help="A backup. Default: stdin.")
    ] = None,
) -> None:
    """Load a backup into a database of either kind that has no ledger yet."""
    from db import backup
    from trader.engine.interruptions import allow_for_another_ledger

    with (
        file.open("rb") if file else nullcontext(_piped(sys.stdin.buffer)) as source,
        opened(create=True) as database,
    ):
        loaded = backup.restore(database, source, before_commit=allow_for_another_ledger)
    typer.echo(f"Restored {loaded.rows:,} rows. Head {loaded.seq}:{loaded.hash}")


def _piped(stream: BinaryIO) -> BinaryIO:
    if stream.isatty():
        raise BadInput("Name the backup's FILE, or use a pipe.")
    return stream


@contextmanager
def _created(path: Path) -> Iterator[BinaryIO]:
    """A new file that only its owner can read, removed again unless it is finished."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise BadInput(f"{path} exists already, and is left as it is. Give a new name.") from None
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}") from None
    try:
        with os.fdopen(descriptor, "wb") as out:
            yield out
            out.flush()
            os.fsync(descriptor)
    except BaseException:
        path.unlink()
        raise
