"""Telling the operator what needs them."""
