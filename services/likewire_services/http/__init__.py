"""Serving HTTP: access, errors, and calls between services."""
