"""One folder for each method. A method encodes a text, and makes interests from examples."""
