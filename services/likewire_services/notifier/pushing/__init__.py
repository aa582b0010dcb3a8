"""Feeds pushed to webhooks, MQTT and Kafka. A message may be repeated, under the same id, and is never skipped."""
