"""Addresses of feeds and entries, and the secrets that they may hold: a password, or a key in the query or path."""

import re
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit, urlunsplit

from likewire import limits
from likewire.errors import InputError

HIDDEN = "***"

_RUN = re.compile(r"[A-Za-z0-9]{8,}")
_WORD = re.compile(r"[A-Za-z][a-z]{0,18}")
_SECRET_NAME = re.compile(r"key|token|secret|pass|auth|sig", re.IGNORECASE)
_SHORTEST_KEY = 6  # a shorter value, as in ?author=12, turns up in other addresses by chance
_TRACKING = re.compile(
    r"(utm|mtm|pk|mc|ns|at|_hs|hsa|wt|oly)[_.].*|.*clid|_ga|_gl|_hsenc|_hsmi|igshid|mkt_tok|xtor|ocid|ncid|cmp|cmpid"
    r"|smid|ito|ref|ref_src|referrer|source|campaign|rss|phpsessid|jsessionid",
    re.IGNORECASE,
)


def is_web_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def shown_source(source: str) -> str:
    """A path as it is. An address may hold a password or a key."""
    return redacted(source) if is_web_address(source) else source


def redacted(url: str) -> str:
    """Without its user and password, and with HIDDEN for its query and for each part of its path that may be a key."""
    parts = urlsplit(url)
    path = "/".join(HIDDEN if _may_be_key(segment) else segment for segment in parts.path.split("/"))
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, HIDDEN if parts.query else "", ""))


def _may_be_key(segment: str) -> bool:
    return any(not _WORD.fullmatch(run) for run in _RUN.findall(segment))


def _names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(re.sub("(?i)author|keyword", "", name)))


def without_secrets(url: str) -> str:
    """For whoever gave the address: without its login, and with HIDDEN for each parameter that is named like a key."""
    parts = urlsplit(without_login(url))
    pairs = [pair.partition("=") for pair in parts.query.split("&")]
    query = "&".join(
        name + sign + (HIDDEN if value and _names_a_secret(name) else value) for name, sign, value in pairs
    )
    return urlunsplit(parts._replace(query=query))


def secrets_of(url: str) -> set[str]:
    """What no link may repeat. A part of the path is not among them, since it may as well be a public name."""
    parts = urlsplit(url)
    named = [value for name, value in parse_qsl(parts.query) if _names_a_secret(name)]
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


def checked_address(url: str) -> str:
    """A feed's address as it can be asked for. Browsers hand over `feed:` addresses."""
    url = re.sub(r"(?i)^feed:(?=http)", "", re.sub(r"(?i)^feed://", "http://", url.strip()))
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        # Not repeated, since nothing tells which part of it is a password.
        message = "a feed's address is http(s)://[USER:PASSWORD@]HOST/PATH, with %-escapes in the password"
        raise InputError(message, code="invalid_url")
    limits.WEBFEED_URL_BYTES.check(len(url.encode()))
    return url


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2]))


def plain_link(link: str) -> str:
    """What two links to one page have in common: no scheme, `www.`, last slash or tracking parameter."""
    try:
        parts = urlsplit(link)
    except ValueError:
        return link
    host = re.sub(r"^www\.|:(80|443)$", "", parts.netloc.lower())
    query = sorted(pair for pair in parse_qsl(parts.query, True) if not _TRACKING.fullmatch(pair[0]))
    fragment = "" if _TRACKING.fullmatch(parts.fragment.partition("=")[0]) else parts.fragment
    return urlunsplit(("", host, unquote(parts.path).rstrip("/"), urlencode(query), fragment))
