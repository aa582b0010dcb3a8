"""Commands for those who have documents."""
