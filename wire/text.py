"""The one place where a user's file becomes text."""

import math

from wire.errors import BadInput

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""What editors, Excel and PowerShell save. Nearly any bytes are valid Windows-1252, so it comes last."""


def decode(content: bytes, name: str) -> str:
    """`name` is what the error calls the file."""
    from charset_normalizer import from_bytes  # A tick that has no file to read does not load it.

    # Keys and tables of figures look like noise to the library, so its limit on noise is lifted.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    if not readings:
        raise BadInput(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding)))
