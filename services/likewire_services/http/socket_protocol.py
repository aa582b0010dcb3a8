"""uvicorn's WebSocket protocol, with a way to send several messages in one write. ASGI takes one at a time."""

from collections.abc import Iterable

from fastapi import WebSocket, WebSocketDisconnect
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.protocol import State

_STATE_KEY = "socket_protocol"


class BatchingSocket(WebSocketsSansIOProtocol):
    async def run_asgi(self) -> None:
        self.scope["state"][_STATE_KEY] = self
        await super().run_asgi()

    def is_writable(self) -> bool:
        return self.writable.is_set()

    async def send_texts(self, messages: Iterable[bytes]) -> None:
        """Each is UTF-8. It waits only if the socket is not writable."""
        await self.writable.wait()
        if self.conn.state is not State.OPEN or self.transport.is_closing():
            raise WebSocketDisconnect
        for message in messages:
            self.conn.send_text(message)
        self.transport.write(b"".join(self.conn.data_to_send()))


def batching(socket: WebSocket) -> BatchingSocket:
    protocol: BatchingSocket = socket.scope["state"][_STATE_KEY]
    return protocol
