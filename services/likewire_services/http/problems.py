"""Errors as RFC 9457 problem details."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from likewire.errors import InputError, LikewireError
from likewire_services.http.quotas import OverQuota

STATUS_OF = {
    "malformed_body": 400,
    "malformed_cursor": 400,
    "foreign_cursor": 400,
    "unauthenticated": 401,
    "forbidden": 403,
    "not_found": 404,
    "no_active_model": 409,
    "active_model": 409,
    "name_in_use": 409,
    "needs_general_model": 409,
    "needs_trained_model": 409,
    "retired_model": 410,
    "limit_exceeded": 413,
    "undelivered": 424,
    "rate_limited": 429,
    "unavailable": 503,
}
_BAD_INPUT = 422


def not_found(what: str) -> LikewireError:
    """Also the answer for what belongs to another: that it exists is nobody else's business."""
    return LikewireError(f"there is no such {what}", code="not_found")


def problem(status: int, code: str, detail: str, headers: dict[str, str] | None = None, **more: object) -> Response:
    body = {"type": f"urn:likewire:{code}", "title": HTTPStatus(status).phrase, "status": status, "code": code}
    return JSONResponse({**body, "detail": detail, **more}, status, headers, "application/problem+json")


async def _ours(request: Request, error: LikewireError) -> Response:
    status = STATUS_OF.get(error.code, _BAD_INPUT if isinstance(error, InputError) else 500)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if status in (429, 503):
        headers["Retry-After"] = str(getattr(error, "retry_after", 1))
    more: dict[str, object] = {"quota": error.quota} if isinstance(error, OverQuota) else {}
    items = [{"index": index, "detail": detail} for index, detail in sorted(error.items.items())]
    detail = str(error).encode(errors="replace").decode()
    return problem(status, error.code, detail, headers, **more, **({"items": items} if items else {}))


async def _routing(request: Request, error: HTTPException) -> Response:
    code = HTTPStatus(error.status_code).name.lower()
    return problem(error.status_code, code, str(error.detail), dict(error.headers or {}))


async def _parameters(request: Request, error: RequestValidationError) -> Response:
    faults = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
    return problem(_BAD_INPUT, "invalid_parameter", faults)


async def _hung_up(request: Request, error: ClientDisconnect) -> Response:
    """No one reads it."""
    return problem(400, "malformed_body", "the caller has gone")


async def _unexpected(request: Request, error: Exception) -> Response:
    return problem(500, "internal_error", "the server failed; its log has the cause")


def explain_errors(app: FastAPI) -> None:
    app.exception_handler(LikewireError)(_ours)
    app.exception_handler(HTTPException)(_routing)
    app.exception_handler(RequestValidationError)(_parameters)
    app.exception_handler(ClientDisconnect)(_hung_up)
    app.exception_handler(Exception)(_unexpected)
