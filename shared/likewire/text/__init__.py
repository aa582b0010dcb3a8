"""Files and corpora to text, and text to tokens."""
