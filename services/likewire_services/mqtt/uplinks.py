"""The JSON uplinks of ChirpStack 4 and The Things Stack 3. No I/O.

Both are written from protocol buffers, which leave out whatever is zero: a first frame has no counter.
"""

from datetime import datetime
from typing import Annotated, NamedTuple

import pydantic_core
from pydantic import AwareDatetime, ConfigDict, Field

from likewire import limits
from likewire.errors import InputError
from likewire.messages.requests import Code
from likewire.messages.schema import Message

Eui = Annotated[str, Field(pattern=r"^[0-9A-Fa-f]{16}$")]
Slug = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,60}$")]
Counter = Annotated[int, Field(ge=0, lt=1 << 32, strict=True)]
Port = Annotated[int, Field(ge=0, le=255, strict=True)]


class Uplink(NamedTuple):
    device: str
    session: str  # changes when the device joins anew
    counter: int
    port: int
    payload: bytes
    received_at: float | None  # in seconds since 1970


class _Part(Message):
    model_config = ConfigDict(extra="ignore")


class _DeviceInfo(_Part):
    devEui: Eui


class _ChirpStack(_Part):
    deviceInfo: _DeviceInfo
    time: AwareDatetime | None = None
    devAddr: str = ""
    fCnt: Counter = 0
    fPort: Port = 0
    data: Code = b""
    joinServerContext: dict[str, object] | None = None

    def uplink(self) -> Uplink:
        _refuse_if_encrypted(self.joinServerContext)
        device = self.deviceInfo.devEui.lower()
        return Uplink(device, self.devAddr.lower(), self.fCnt, self.fPort, self.data, _seconds(self.time))


class _Application(_Part):
    application_id: Slug


class _DeviceIds(_Part):
    device_id: Slug
    application_ids: _Application
    dev_eui: Eui | None = None
    dev_addr: str = ""


class _UplinkMessage(_Part):
    session_key_id: str = ""
    f_cnt: Counter = 0
    f_port: Port = 0
    frm_payload: Code = b""
    received_at: AwareDatetime | None = None
    app_s_key: dict[str, object] | None = None


class _ThingsStack(_Part):
    end_device_ids: _DeviceIds
    received_at: AwareDatetime | None = None
    uplink_message: _UplinkMessage

    def uplink(self) -> Uplink:
        ids = self.end_device_ids
        message = self.uplink_message
        _refuse_if_encrypted(message.app_s_key)
        # A device that was activated by hand need have no EUI.
        eui = ids.dev_eui.lower() if ids.dev_eui and ids.dev_eui.strip("0") else None
        device = eui or f"{ids.application_ids.application_id}/{ids.device_id}"
        received_at = _seconds(message.received_at or self.received_at)
        session = ids.dev_addr.lower() + message.session_key_id
        return Uplink(device, session, message.f_cnt, message.f_port, message.frm_payload, received_at)


def _seconds(moment: datetime | None) -> float | None:
    return moment.timestamp() if moment else None


def _refuse_if_encrypted(wrapped_key: object) -> None:
    """Encrypted bytes can pass for a code, and would raise false alerts."""
    if wrapped_key:
        raise InputError("the network server has left the payload encrypted", code="malformed_frame")


def read_uplink(envelope: bytes) -> Uplink:
    limits.UPLINK_BYTES.check(len(envelope))
    try:
        value = pydantic_core.from_json(envelope)
    except ValueError:
        raise InputError("the message is not JSON", code="malformed_frame") from None
    if isinstance(value, dict) and "deviceInfo" in value:
        return _ChirpStack.checked(value).uplink()
    if isinstance(value, dict) and "end_device_ids" in value:
        return _ThingsStack.checked(value).uplink()
    raise InputError("the message is no uplink of ChirpStack 4 or The Things Stack 3", code="malformed_frame")
