"""Encodes the text that publishers chose to send."""
