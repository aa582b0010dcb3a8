"""The one reader of web feeds: fetching politely, parsing, and telling which entries are new."""
