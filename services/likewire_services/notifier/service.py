"""The notifier's parts, put together."""

from likewire_services.notifier.feeds import Feeds
from likewire_services.notifier.pushing.dispatcher import Dispatcher
from likewire_services.runtime.service import Context, Service


def build(context: Context) -> Service:
    feeds = Feeds(context)
    context.need("subscriptions", "catalogue")
    dispatcher = Dispatcher(context, feeds)
    state = {"feeds": feeds, "depot": dispatcher.depot}
    return Service([feeds.hub.run, feeds.beat, feeds.end_streams_at_stop, dispatcher.run], state=state)
