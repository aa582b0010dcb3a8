"""Authenticates, validates and appends."""
