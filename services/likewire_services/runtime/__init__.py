"""What the services stand on: logs, cache, settings, metrics and wiring."""
