"""The gateway's parts, put together."""

from likewire_services.gateway.transfers import Relay
from likewire_services.runtime.service import Context, Service


def build(context: Context) -> Service:
    context.need("access", "models", "subscriptions", "dead_letters")
    relay = Relay(context)
    return Service([relay.run], state={"relay": relay})
