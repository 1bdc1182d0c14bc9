"""How far the exchange's records of an account may be behind what has happened in it."""

from datetime import timedelta

CLOCKS_DIFFER = timedelta(seconds=30)
"""Kalshi refuses a request whose time is further out than this."""
READ_LAG = timedelta(minutes=5)
"""How far past an event the exchange's records must be before their silence about it means anything."""
LONG_LAG = timedelta(hours=1)
UNADMITTED_LAG = timedelta(days=1)
"""How far the exchange's records may be behind the time that it gives for them."""
LOOK_BACK = timedelta(days=4)
