"""Resolves codes to keywords and adds their generalisations."""
