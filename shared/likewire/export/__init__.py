"""A model as a table for the encoder in C. docs/reference/c.md specifies it."""
