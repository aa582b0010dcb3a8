"""Delivery to the operator's MQTT broker, over one connection that is made when it is needed."""

from collections.abc import Sequence

from likewire.messages.control import Subscription
from likewire_services.mqtt.broker import Broker
from likewire_services.mqtt.connection import ConnectRefused, MqttError, Sender
from likewire_services.notifier.pushing.events import CONTENT_TYPE, Event
from likewire_services.notifier.pushing.outlet import TooLarge, Undelivered
from likewire_services.runtime.destinations import mqtt_topic
from likewire_services.runtime.settings import Settings
from likewire_services.storage.waiting import Coalesced


class MqttOutlet:
    batch = 100

    def __init__(self, settings: Settings) -> None:
        assert settings.push_mqtt is not None
        self._settings = settings
        self._broker = Broker.parse(settings.push_mqtt.get_secret_value(), settings.push_mqtt_ca)
        self._sender: Sender | None = None
        self._connected = Coalesced(self._connect)

    async def _connect(self) -> Sender:
        if self._sender is None or self._sender.is_lost:
            self._sender = await Sender(self._broker, CONTENT_TYPE).__aenter__()
        return self._sender

    async def send(self, subscription: Subscription, events: Sequence[Event]) -> None:
        topic = mqtt_topic(self._settings, subscription)
        sender = None
        try:
            sender = await self._connected()
            most_bytes = sender.payload_bytes(topic)
            for event in events:
                if len(event.body) > most_bytes:
                    raise TooLarge(len(event.body), most_bytes)
                if refusal := await sender.send(topic, event.body):
                    raise Undelivered(f"the MQTT broker refused the message ({refusal})")
        except MqttError as error:
            if sender is self._sender:
                await self.aclose()
            reason = f" ({error})" if isinstance(error, ConnectRefused) else ""
            raise Undelivered(f"the MQTT broker cannot be reached{reason}", receiver="mqtt") from None

    async def aclose(self) -> None:
        sender = self._sender
        self._sender = None
        if sender is not None:
            await sender.__aexit__()
