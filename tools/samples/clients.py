"""The state that `watch`, `publish`, `subscribe` and the MQTT bridge keep, which stops them from repeating."""

import shutil
from contextlib import closing
from pathlib import Path

from likewire.agent.agent import state_path
from likewire.model import Model
from likewire_services.mqtt.bindings import Bindings
from likewire_services.mqtt.connection import Packet
from likewire_services.mqtt.spool import Spool
from support import toy
from support.mqtt import chirpstack
from support.samples import DEVICE, Device, move_paths
from support.servers import Caller

FILES = {
    **{f"garden/{place}.txt": text for place, text in enumerate(toy.texts("home/garden", 4))},
    "garden/shared/hedge.txt": toy.text("home/garden", 1),
    "reports/clinic.txt": toy.text("science/medicine", 1),
}


def write_device(server: Caller, folder: Path, scratch: Path) -> dict:
    token = server.new_token("laptop", ["publisher", "subscriber"])
    device = Device(scratch / "device", scratch / "state", FILES, server.url, token)
    device.watch()
    device.run("subscribe", device.home / "garden", "--name", "reading", "--once")
    server.publish({"tulips": toy.text("home/garden", 2)})
    [notification] = device.watch()
    assert len(device.run("subscribe", "--name", "reading", "--once")) == 1
    [published] = device.publish()

    move_paths(device.states, device.home, DEVICE)
    state_path(device.states, device.home / "garden").rename(state_path(device.states, DEVICE / "garden"))
    shutil.copytree(device.states, folder / "state", ignore=shutil.ignore_patterns("*.lock"))
    return {"token": token, "files": FILES, "notification": notification, "published": published["id"]}


def write_spool(model: Model, folder: Path) -> dict:
    code = model.encode(toy.text("sport/sailing"))
    bindings = {"topics": [f"codes/#={model.id}"], "uplinks": ["chirpstack"], "ports": [f"10={model.id}"]}
    uplink_topic, uplink = chirpstack(code, 41)
    packets = [Packet("codes/pier", code, 1), Packet(uplink_topic, uplink, 2)]
    with closing(Spool(folder / "spool.sqlite")) as spool:
        parsed = Bindings.parse(**bindings)
        spool.filters = parsed.filters
        assert not spool.take(packets, parsed)
        return {
            "client": spool.client_id,
            "bindings": bindings,
            "filters": spool.filters,
            "packets": [[packet.topic, packet.payload.hex(), packet.number] for packet in packets],
            "frames": [[item.id, item.source, item.code.hex()] for item in spool.waiting(model.id, 10)],
        }


def write(server: Caller, folder: Path, scratch: Path) -> dict:
    return {"device": write_device(server, folder, scratch), "spool": write_spool(server.model, folder)}
