"""German and Hungarian queries to English keywords."""
