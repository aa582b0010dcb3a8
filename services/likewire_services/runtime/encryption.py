"""Encrypting targets' urls, secrets and headers and web feeds' addresses, with a key that is in no log and no backup.

The whole url is encrypted, since its path or query may be as secret as its password. AES-SIV needs no nonce, so
replicas that encrypt the same record agree. The record's key is authenticated, so the bytes fit no other.
"""

from functools import lru_cache

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from pydantic import SecretStr

from likewire.errors import InputError
from likewire.messages.control import SUBSCRIPTION_FORMAT, Subscription
from likewire.messages.packing import pack, unpack
from likewire_services.storage.log import SUBSCRIPTIONS


class WrongKey(InputError):
    code = "wrong_key"


@lru_cache(maxsize=4)
def _cipher(key: SecretStr | None) -> AESSIV:
    assert key is not None
    text = key.get_secret_value().strip()  # a variable that was filled from the key's file may end in a line break
    return AESSIV(HKDF(SHA256(), 64, salt=None, info=b"likewire webhooks").derive(text.encode()))


def encrypt(key: SecretStr | None, data: bytes, owner: str) -> bytes:
    return _cipher(key).encrypt(data, [owner.encode()])


def decrypt(
    key: SecretStr | None, data: bytes, owner: str, what: str = "it was", remedy: str = "set it again"
) -> bytes:
    try:
        return _cipher(key).decrypt(data, [owner.encode()])
    except InvalidTag:
        raise WrongKey(
            f"{what} encrypted with a key that this server lacks: "
            f"{remedy}, or have the operator bring back that LIKEWIRE_SECRETS_KEY"
        ) from None


def encrypted(key: SecretStr | None, subscription: Subscription) -> Subscription:
    """The same object if there is nothing to encrypt. Its version stays, and so still tells what the log holds."""
    target = subscription.deliver
    if target is None or target.url is None:
        return subscription
    data = encrypt(key, pack([target.url, target.secret, *filter(None, [target.headers])]), subscription.id)
    target = target.model_copy(update={"url": None, "secret": None, "headers": None, "encrypted": data})
    return subscription.model_copy(update={"deliver": target})


def decrypted(key: SecretStr | None, subscription: Subscription) -> Subscription:
    target = subscription.deliver
    if target is None or target.encrypted is None:
        return subscription
    values = unpack(decrypt(key, target.encrypted, subscription.id, "the target's url was", "set the url again"))
    target = target.model_copy(update=dict(zip(("url", "secret", "headers"), values, strict=False), encrypted=None))
    return subscription.model_copy(update={"deliver": target})


def for_the_log(key: SecretStr | None, subscription: Subscription) -> Subscription:
    return encrypted(key, subscription).model_copy(update={"v": SUBSCRIPTION_FORMAT})


def encrypt_record(key: SecretStr | None, log: str, value: bytes) -> bytes:
    """A record of any log, with nothing secret left in clear."""
    if log != SUBSCRIPTIONS.name:
        return value
    try:
        subscription = Subscription.from_bytes(value)
    except InputError:
        return value  # its readers report it
    return for_the_log(key, subscription).to_bytes() if subscription.deliver else value
