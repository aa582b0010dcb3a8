"""The `weighted` method: two trained topics and their keywords."""
