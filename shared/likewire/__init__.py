"""likewire tells you when a document like yours appears, though no document leaves its owner."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from likewire.errors import InputError, LikewireError

if TYPE_CHECKING:
    from likewire.client.asynchronous import AsyncClient
    from likewire.client.blocking import Client
    from likewire.matching.matcher import Matcher
    from likewire.model import Model
    from likewire.profile import Profile
    from likewire.text.files import read
    from likewire.training.train import train

__all__ = ["AsyncClient", "Client", "InputError", "LikewireError", "Matcher", "Model", "Profile", "read", "train"]

# Imported on first use, so that a device that only encodes loads little more than numpy.
_HOMES = {
    "AsyncClient": "client.asynchronous",
    "Client": "client.blocking",
    "Matcher": "matching.matcher",
    "Model": "model",
    "Profile": "profile",
    "read": "text.files",
    "train": "training.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'likewire' has no attribute {name!r}")
    return getattr(import_module(f"likewire.{_HOMES[name]}"), name)
