"""The notifier's parts, put together."""

from likewire_services.notifier.feeds import Feeds
from likewire_services.runtime.service import Context, Service


def build(context: Context) -> Service:
    feeds = Feeds(context)
    context.need("subscriptions", "catalogue")
    return Service([feeds.hub.run, feeds.end_streams_at_stop], state={"feeds": feeds})
