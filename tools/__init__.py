"""Commands that make committed files. Run them from the repository's root with python -m."""
