"""Who is calling, what they may do, and how often."""

import hmac
import time
from hashlib import sha256

from likewire.errors import LikewireError, Unavailable
from likewire.messages.control import Token
from likewire.messages.schema import Role
from likewire_services.http.quotas import Quotas
from likewire_services.runtime.pacing import Pacer
from likewire_services.runtime.settings import Settings
from likewire_services.storage.table import Table
from likewire_services.storage.waiting import every

DEFAULT_SPACE = "default"
FIRST = Token(id="first", sha256=b"", principal="operator", roles=["operator"], space=DEFAULT_SPACE, created_at=0)


def token_hash(secret: str) -> bytes:
    return sha256(secret.encode(errors="replace")).digest()


def token_id(digest: bytes) -> str:
    return digest[:8].hex()


def may(caller: Token, role: Role) -> bool:
    return role in caller.roles or "operator" in caller.roles


class Access:
    def __init__(self, tokens: Table[Token], settings: Settings) -> None:
        assert settings.operator_token is not None
        self.tokens = tokens
        self._settings = settings
        self._first = token_hash(settings.operator_token.get_secret_value())
        self.quotas = Quotas(settings)
        self.pacer = Pacer()

    async def run(self) -> None:
        await every(min(1, self._settings.patience_seconds / 4), self.tokens.confirm)

    def is_fresh(self) -> bool:
        """Whether a revocation would have reached this replica."""
        return time.monotonic() - self.tokens.confirmed_at < self._settings.patience_seconds

    def is_valid(self, caller: Token) -> bool:
        return caller is FIRST or self.tokens.get(caller.id) is not None

    async def admit(self, secret: str | None, role: Role | None) -> Token:
        if not secret:
            raise LikewireError("send a token in the header Authorization: Bearer TOKEN", code="unauthenticated")
        caller = await self._identify(token_hash(secret))
        self.quotas.charge_call(caller)
        if role is not None and not may(caller, role):
            raise LikewireError(f"this needs a token with the role {role}", code="forbidden")
        return caller

    async def _identify(self, digest: bytes) -> Token:
        if hmac.compare_digest(digest, self._first):
            return FIRST
        if not self.is_fresh() and not await self.tokens.changes.until(self.is_fresh, 2):
            raise Unavailable("this replica cannot confirm which tokens are valid")
        token = await self.tokens.find(token_id(digest))
        if token is None or not hmac.compare_digest(digest, token.sha256):
            raise LikewireError("the token is unknown or revoked", code="unauthenticated")
        return token
