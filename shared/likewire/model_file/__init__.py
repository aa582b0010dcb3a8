"""The model, its file, and the codes that it makes and reads."""
