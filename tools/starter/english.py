"""What the starter model knows of English grammar."""

# A token that is not listed counts as the first listed word that one of these makes of it.
PLURALS = [["ies", "y"], ["s", ""], ["es", ""]]

# For denying a word in all its forms.
INFLECTIONS = [
    *PLURALS,
    ["ves", "f"], ["ves", "fe"], ["men", "man"], ["ied", "y"], ["ed", ""], ["ed", "e"], ["ing", ""], ["ing", "e"],
    ["ying", "ie"], ["ier", "y"], ["iest", "y"], ["ily", "y"], ["iness", "y"],
]  # fmt: skip
SUFFIXES = """
    a e i o y ae al an er ic is ly or um us ant ate ent est ful ian ion ise ish ism ist ity ive ize ous ure able ally
    ance ence ible ical less ment ness ship ation ative ator ibility ability isation ization
    """.split()  # noqa: SIM905
