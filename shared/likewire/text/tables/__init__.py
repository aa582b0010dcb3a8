"""Tables with a document in each row: CSV and the like, JSON Lines, and workbooks."""
