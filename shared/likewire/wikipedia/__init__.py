"""Labelling and translation with the help of Wikipedia's titles, categories and links."""
