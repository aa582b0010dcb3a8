"""A subscription's newest notifications as an Atom feed, at a secret address."""
