"""The published method: Precision-based Keyword Selection, and what is built on it."""
