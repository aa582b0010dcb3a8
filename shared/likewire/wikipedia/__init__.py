"""An index of Wikipedia's titles, categories and links, and documents labelled from it."""
