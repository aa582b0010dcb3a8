"""Mail, chat and ntfy. Apprise reads the URL and writes the request; the connections are ours."""
