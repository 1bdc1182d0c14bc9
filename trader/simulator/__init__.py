"""Kalshi and the feeds over HTTP, for the demo and the tests."""
