"""Paths as people write them in settings."""

from pathlib import Path

from wire.errors import BadInput


def user_path(text: str) -> Path:
    """The message does not quote it: a key's text may have been put where its path belongs."""
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise BadInput(
            "A path in the settings starts with ~, but names no user's home. Write ~/ or all of it."
        ) from None
