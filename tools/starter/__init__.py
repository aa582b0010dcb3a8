"""Makes the starter model, and fits the constants of the `general` method."""
