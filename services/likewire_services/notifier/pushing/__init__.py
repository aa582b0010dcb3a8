"""Feeds pushed to people and programs. A message may be repeated, under the same id, and is never skipped."""
