"""General models for other languages than English, built from the English one and a multilingual encoder."""
