"""Mail. Apprise knows the providers' servers and writes the message, but would connect without the guard."""

import io
import smtplib
import socket
import ssl
from contextlib import closing, suppress
from typing import Any

from apprise import NotifyFormat

from likewire_services.notifier.pushing.apprise.wording import Text
from likewire_services.notifier.pushing.outlet import Undelivered

_REPLY_BYTES = 1 << 16


class _BoundedReader(io.BufferedReader):
    """smtplib keeps a reply's lines, however many come."""

    _left = _REPLY_BYTES

    def readline(self, size: int | None = -1, /) -> bytes:
        line = super().readline(size)
        self._left -= len(line)
        return line if self._left > 0 else b""


class _Client(smtplib.SMTP):
    """Speaks over a socket that is already connected."""

    def __init__(self, host: str, connection: socket.socket) -> None:
        self._connection = connection
        address = connection.getsockname()[0]
        super().__init__(host, 1, local_hostname=f"[IPv6:{address}]" if ":" in address else f"[{address}]")

    def _get_socket(self, *_: object) -> socket.socket:
        return self._connection

    def getreply(self) -> tuple[int, bytes]:
        if self.file is None and self.sock is not None:
            self.file = _BoundedReader(self.sock.makefile("rb", buffering=0))
        return super().getreply()


def _expect(reply: tuple[int, bytes], what: str) -> None:
    """Only the code is told, since the server's words may hold an address."""
    if not 200 <= reply[0] < 300:
        raise Undelivered(f"the mail server refused {what} ({reply[0]})")


def _converse(client: _Client, tls: ssl.SSLContext, plugin: Any, text: Text) -> None:
    first, *others = plugin.targets
    [message] = plugin.prepare_emails(
        text.heading,
        text.body,
        plugin.from_addr,
        [first],
        cc={address for _, address in others},
        reply_to=plugin.reply_to,
        notify_format=NotifyFormat.TEXT,
        headers={"Auto-Submitted": "auto-generated"},
    )
    if plugin.secure_mode == "starttls":
        client.starttls(context=tls)
    client.ehlo_or_helo_if_needed()
    if plugin.user and plugin.password:
        client.login(plugin.user, plugin.password)
    _expect(client.mail(plugin.from_addr[1]), "the sender")
    for address in message.to_addrs:  # all or none, or each retry would repeat at those that were taken
        _expect(client.rcpt(address), "a recipient")
    _expect(client.data(message.body), "the message")
    with suppress(OSError):
        client.putcmd("quit")


def send(connection: socket.socket, tls: ssl.SSLContext, plugin: Any, text: Text) -> None:
    """It blocks until the server has answered or the connection is shut down, and then closes it."""
    host = plugin.smtp_host.strip("[]")
    try:
        with connection:
            secured = tls.wrap_socket(connection, server_hostname=host) if plugin.secure_mode == "ssl" else connection
            with closing(_Client(host, secured)) as client:
                _converse(client, tls, plugin, text)
    except ssl.SSLError:
        raise Undelivered("the mail server's TLS certificate or handshake was not accepted") from None
    except smtplib.SMTPAuthenticationError as error:
        raise Undelivered(f"the mail server refused the user or password ({error.smtp_code})") from None
    except smtplib.SMTPNotSupportedError:
        raise Undelivered("the mail server does not offer the STARTTLS or login that the URL asks for") from None
    except smtplib.SMTPResponseException as error:
        raise Undelivered(f"the mail server answered {error.smtp_code}") from None
    except OSError:
        raise Undelivered("the mail server closed the connection") from None
