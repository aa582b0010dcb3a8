"""The errors that likewire raises on purpose. Each has a stable code, which HTTP problem details repeat."""

from collections.abc import Mapping


class LikewireError(Exception):
    """An error whose message is meant for the user."""

    code = "error"

    def __init__(self, message: str, *, code: str | None = None, items: Mapping[int, str] | None = None) -> None:
        super().__init__(message)
        self.code = code or self.code
        self.items = dict(items or {})  # the places in a batch that are at fault, each with its reason


class InputError(LikewireError, ValueError):
    """The input is wrong, and trying it again will not help."""

    code = "invalid_input"


class Unavailable(LikewireError):
    """Something that the work depends on does not answer. Trying again later may help."""

    code = "unavailable"


def reason_of(error: BaseException) -> str:
    """Another library's error in words. Timeouts and lost connections often come with no message."""
    return str(error).rstrip(".") or type(error).__name__


def check_version(subject: str, found: int, newest: int) -> None:
    """Refuse a stored format that a later release wrote."""
    if found > newest:
        message = f"{subject} is from a newer likewire (format {found}; this reads up to {newest}): upgrade likewire"
        raise InputError(message, code="newer_format")
