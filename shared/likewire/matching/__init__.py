"""Profiles, and matching codes against them."""
