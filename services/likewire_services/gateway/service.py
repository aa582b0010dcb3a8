"""The gateway's parts, put together."""

from functools import partial

from likewire_services.gateway.clear_secrets import remove_clear_secrets
from likewire_services.gateway.transfers import Relay
from likewire_services.runtime.service import Context, Service


def build(context: Context) -> Service:
    context.need("access", "models", "subscriptions", "dead_letters")
    relay = Relay(context)
    return Service([partial(remove_clear_secrets, context), relay.run], state={"relay": relay})
