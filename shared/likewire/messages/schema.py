"""The base of every message, and validation errors in words that name the cause but never repeat the input."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from likewire import limits
from likewire.errors import InputError
from likewire.messages.packing import pack, unpack

T = TypeVar("T")
Many = Annotated[list[T], Field(fail_fast=True)]
"""A list that is checked only up to its first fault, since it may have a million."""
_NAME = r"^\w[\w.@+'’ -]*$"
Name = Annotated[str, Field(pattern=_NAME, max_length=limits.NAME_CHARACTERS.most)]
ModelId = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=64)]
Version = Annotated[int, Field(ge=0, lt=1 << 63, strict=True)]
Role = Literal["publisher", "subscriber", "operator"]

_SHOWN = 5
_MOST_FAULTS = 10_000  # putting one into words takes a kilobyte, and a body can hold half a million


def _explained(error: ValidationError) -> InputError:
    if error.error_count() > _MOST_FAULTS:
        return InputError(f"there are {error.error_count():,} faults, too many to name", code="invalid_body")
    faults = []
    items = {}
    for fault in error.errors(include_url=False):
        place = fault["loc"]
        reason = fault["msg"].removeprefix("Value error, ")
        given = fault["input"]
        if fault["type"] == "literal_error" and place[-1:] == ("v",) and type(given) is int and given > 1:
            return InputError(f"a record has format {given}, which is new: upgrade likewire", code="newer_format")
        if fault.get("ctx", {}).get("pattern") == _NAME:
            reason = "a name begins with a letter or digit, and may go on with those, spaces and . @ + - _ '"
        faults.append(f"{'.'.join(map(str, place))[:80]}: {reason}" if place else reason)
        if len(place) > 1 and place[0] == "items" and isinstance(place[1], int):
            items[place[1]] = faults[-1]
    more = f" (and {len(faults) - _SHOWN} more)" if len(faults) > _SHOWN else ""
    return InputError("; ".join(faults[:_SHOWN]) + more, code="invalid_body", items=items)


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, hide_input_in_errors=True)

    @classmethod
    def checked(cls, value: Any) -> Self:
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            raise _explained(error) from None

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls.checked(unpack(data))

    def to_bytes(self) -> bytes:
        return pack(self.model_dump(exclude_none=True))


class Record(Message):
    """A message that is stored. Whoever changes a record's fields raises its version and still reads the old."""

    v: Literal[1] = 1
    """The format's version."""
