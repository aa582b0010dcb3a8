"""The learning algorithms that the trained methods share."""
