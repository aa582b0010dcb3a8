"""The HTTP interface, from Python."""
