"""uvicorn's WebSocket protocol, with a way to send several messages in one write. ASGI takes one at a time."""

from collections.abc import Iterable
from functools import lru_cache

from fastapi import WebSocket, WebSocketDisconnect
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame, Opcode
from websockets.protocol import State

_STATE_KEY = "socket_protocol"


@lru_cache(4096)
def _text_header(size: int) -> bytes:
    """A server's frames are not masked, and ours are not compressed, so the header depends on the size alone."""
    return Frame(Opcode.TEXT, bytes(size)).serialize(mask=False)[: -size or None]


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
        self.transport.write(b"".join([_text_header(len(message)) + message for message in messages]))


def batching(socket: WebSocket) -> BatchingSocket:
    protocol: BatchingSocket = socket.scope["state"][_STATE_KEY]
    return protocol
