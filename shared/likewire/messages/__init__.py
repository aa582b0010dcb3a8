"""What travels: HTTP bodies, log records and cursors."""
