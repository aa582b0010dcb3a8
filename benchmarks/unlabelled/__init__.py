"""The six extraction methods and topic discovery, each beside a plain baseline."""
