"""The web page's files. They need no token: whatever the page shows, it asks `/v1` for."""

from collections.abc import Awaitable, Callable
from functools import cache
from hashlib import sha256
from pathlib import Path

from fastapi import APIRouter, Request, Response

STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # No string can become markup in the page. The one policy parses dropped files into documents that are never shown.
    "require-trusted-types-for 'script'",
    "trusted-types dropped-file",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # so that an upgrade never mixes old modules with new
}


@cache
def _tagged(file: Path) -> tuple[bytes, str]:
    content = file.read_bytes()
    return content, f'"{sha256(content).hexdigest()[:32]}"'


def _serving(file: Path) -> Callable[[Request], Awaitable[Response]]:
    async def serve(request: Request) -> Response:
        content, tag = _tagged(file)
        headers = {**_HEADERS, "ETag": tag}
        if tag in request.headers.get("if-none-match", ""):
            return Response(status_code=304, headers=headers)
        return Response(content, headers=headers, media_type=_MEDIA_TYPES[file.suffix])

    return serve


def _router() -> APIRouter:
    """A route for each file, so that no path from a request ever reaches the file system."""
    routes = APIRouter()
    for file in sorted(STATIC.rglob("*")):
        if file.suffix in _MEDIA_TYPES:
            name = file.relative_to(STATIC).as_posix()
            routes.add_route("/" if name == "index.html" else f"/static/{name}", _serving(file), methods=["GET"])
    return routes


router = _router()
