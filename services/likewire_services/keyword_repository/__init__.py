"""Stores, serves and activates models."""
