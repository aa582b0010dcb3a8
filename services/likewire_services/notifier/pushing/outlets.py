"""The outlets that a server offers. A library is imported only once it is needed."""

from typing import TYPE_CHECKING

from likewire_services.notifier.pushing.outlet import Outlet, Undelivered
from likewire_services.notifier.pushing.webhooks import Webhooks
from likewire_services.runtime.destinations import not_offered
from likewire_services.runtime.settings import Settings

if TYPE_CHECKING:
    from likewire_services.notifier.pushing.apprise.outlet import AppriseOutlet


class Outlets:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._apprise: AppriseOutlet | None = None
        self._open: dict[str, Outlet] = {"webhook": Webhooks(settings)}
        if settings.push_mqtt:
            from likewire_services.notifier.pushing.mqtt import MqttOutlet

            self._open["mqtt"] = MqttOutlet(settings)
        if settings.push_kafka:
            from likewire_services.notifier.pushing.kafka import KafkaOutlet

            self._open["kafka"] = KafkaOutlet(settings)

    @property
    def apprise(self) -> "AppriseOutlet":
        if self._apprise is None:
            from likewire_services.notifier.pushing.apprise.outlet import AppriseOutlet

            self._apprise = self._open["apprise"] = AppriseOutlet(self._settings)
        return self._apprise

    def of(self, kind: str) -> Outlet:
        if kind == "apprise":
            return self.apprise
        if kind not in self._open:
            raise Undelivered(str(not_offered(kind)))
        return self._open[kind]

    async def aclose(self) -> None:
        for outlet in self._open.values():
            await outlet.aclose()
