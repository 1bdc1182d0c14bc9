"""Polymarket's prices on who wins, to show beside Kalshi's. Nothing is traded there, or on them."""
