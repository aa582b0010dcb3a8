"""Follows the web feeds of every space, and publishes their news."""
