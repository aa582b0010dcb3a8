"""The logs, in SQLite or Kafka, and the tables and the cache that stand on them."""
