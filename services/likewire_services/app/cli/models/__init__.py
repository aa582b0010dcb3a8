"""Commands that train, measure and replace models."""
