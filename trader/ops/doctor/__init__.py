"""Checks everything that live trading needs, and says how to fix each. It only reads from the exchange."""
