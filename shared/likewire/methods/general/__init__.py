"""The `general` method: a code is the most telling words of a general vocabulary, and a stream teaches the rest."""
