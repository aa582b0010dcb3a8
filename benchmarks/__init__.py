"""Commands that measure likewire. Run them from the repository's root with python -m."""
