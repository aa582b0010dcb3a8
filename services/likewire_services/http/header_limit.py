"""uvicorn's HTTP protocol, with a limit on a request's headers. Its parser would gather one header without end.

A WebSocket's handshake passes through here too, and so do the trailers of a chunked body.
"""

import asyncio
from functools import cached_property

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from likewire import limits
from likewire_services.http.problems import problem
from likewire_services.runtime.allowances import Allowances

_MOST = limits.HEADER_BYTES.most
_TOO_LARGE = 431
_LINGER_SECONDS = 2
# The rest of a refused body is read and dropped. Many, each at full speed, would fill every turn of the loop.
_DROPPED = Allowances(128 * limits.MIB, limits.MIB)


class LimitedHttp(HttpToolsProtocol):
    _pending = 0  # bytes given to the parser since it last finished a head, a piece of body or a request
    _refused = False

    @cached_property
    def _lost(self) -> asyncio.Future[None]:
        return self.loop.create_future()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._lost.set_result(None)

    def data_received(self, data: bytes) -> None:
        start = 0
        while not self._refused:
            piece = data[start : start + _MOST - self._pending]
            start += len(piece)
            self._pending += len(piece)
            super().data_received(piece)
            if self._pending >= _MOST:
                self._refuse()
            if start == len(data) or self.transport.is_closing() or self.transport.get_protocol() is not self:
                return

    def on_headers_complete(self) -> None:
        self._pending = 0
        self.scope["state"]["flow_control"] = self.flow  # so that a route can tell whether `send` would wait
        self.scope["state"]["connection_lost"] = self._lost
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._pending = 0
        super().on_body(body)
        if self.cycle and self.cycle.response_complete:
            _DROPPED.spend("", len(body))
            if not self.flow.read_paused and (pause := _DROPPED.wait_of("")):
                self.flow.pause_reading()
                self.loop.call_later(pause, self.flow.resume_reading)

    def on_message_complete(self) -> None:
        self._pending = 0
        super().on_message_complete()

    def _refuse(self) -> None:
        self._refused = True
        if self.transport.is_closing() or (self.cycle and not self.cycle.response_complete):
            self.transport.close()  # another answer is under way
            return
        answer = problem(_TOO_LARGE, "limit_exceeded", limits.HEADER_BYTES.refusal(), {"Connection": "close"})
        headers = b"".join(b"%b: %b\r\n" % header for header in answer.raw_headers)
        self.transport.write(STATUS_LINE[_TOO_LARGE] + headers + b"\r\n" + answer.body)
        # To close with input unread would reset the connection, and the client might never see the answer.
        self.loop.call_later(_LINGER_SECONDS, self.transport.close)
