"""The secrets that a web feed's address may hold: a password, or a key in its query or its path."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit, urlunsplit

HIDDEN = "***"

_RUN = re.compile(r"[A-Za-z0-9]{8,}")
_WORD = re.compile(r"[A-Za-z][a-z]{0,18}")
_SECRET_NAME = re.compile(r"key|token|secret|pass|auth|sig", re.IGNORECASE)
_SHORTEST_KEY = 6  # a shorter value, as in ?author=12, turns up in other addresses by chance


def redacted(url: str) -> str:
    """Without its user and password, and with HIDDEN for its query and for each part of its path that may be a key."""
    parts = urlsplit(url)
    path = "/".join(HIDDEN if _may_be_key(segment) else segment for segment in parts.path.split("/"))
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, HIDDEN if parts.query else "", ""))


def _may_be_key(segment: str) -> bool:
    return any(not _WORD.fullmatch(run) for run in _RUN.findall(segment))


def secrets_of(url: str) -> set[str]:
    """What no link may repeat. A part of the path is not among them, since it may as well be a public name."""
    parts = urlsplit(url)
    named = [value for name, value in parse_qsl(parts.query) if _SECRET_NAME.search(name.replace("author", ""))]
    credential = unquote(parts.password or parts.username or "")
    return {value for value in (credential, *named) if len(value) >= _SHORTEST_KEY}


def public_link(link: str, secrets: set[str]) -> str | None:
    """A link that was resolved against a redacted address. None unless it is a web address that holds no secret."""
    try:
        parts = urlsplit(link)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or HIDDEN in link:
        return None
    if "@" in parts.netloc:
        link = link.replace(parts.netloc, parts.netloc.rpartition("@")[2], 1)
    return None if any(secret in unquote(link) for secret in secrets) else link
