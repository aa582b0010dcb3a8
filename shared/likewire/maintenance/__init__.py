"""Keeping topics current: noticing drift, relabelling a corpus, and judging a new model against the old."""
