"""Training: documents in, a model out."""
