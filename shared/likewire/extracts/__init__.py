"""Saying more in fewer words, and finding topics in documents that have no labels."""
