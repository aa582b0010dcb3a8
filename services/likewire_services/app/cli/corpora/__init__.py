"""Commands that label, summarise and translate text, with no server."""
