"""The logs of the embedded runtime."""
