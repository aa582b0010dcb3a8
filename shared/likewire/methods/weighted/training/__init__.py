"""Training a `weighted` model."""
