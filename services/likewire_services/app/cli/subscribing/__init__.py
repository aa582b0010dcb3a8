"""Commands for those who want to hear of documents."""
