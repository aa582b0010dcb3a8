"""The web page's files. They need no token: whatever the page shows, it asks `/v1` for."""

from functools import cache
from hashlib import sha256
from pathlib import Path

from fastapi import APIRouter, Request, Response

from likewire_services.http.problems import not_found

STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".svg": "image/svg+xml",
    ".bcmap": "application/octet-stream",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # No string can become markup or a script. One policy parses dropped files into documents that are never shown,
    # and the other names the worker of pdf.js.
    "require-trusted-types-for 'script'",
    "trusted-types dropped-file pdf-worker",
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


@cache
def _files() -> dict[str, Path]:
    """Listed beforehand, so that no path from a request ever reaches the file system."""
    return {file.relative_to(STATIC).as_posix(): file for file in STATIC.rglob("*") if file.suffix in _MEDIA_TYPES}


async def _serve(request: Request) -> Response:
    if (file := _files().get(request.path_params.get("name", "index.html"))) is None:
        raise not_found("file")
    content, tag = _tagged(file)
    headers = {**_HEADERS, "ETag": tag}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[file.suffix])


router = APIRouter()
router.add_route("/", _serve, methods=["GET"])
router.add_route("/static/{name:path}", _serve, methods=["GET"])
