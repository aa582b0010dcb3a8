"""A real mosquitto on loopback, the bridge as a process, and uplinks as the network servers write them."""

import base64
import getpass
import json
import os
import shutil
import socket
import subprocess
import sys
import uuid
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from paho.mqtt import publish
from paho.mqtt.client import CallbackAPIVersion, Client

from support import needs
from support.waits import until

EUI = "a84041f0000000b1"
NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)


def chirpstack(code, counter, *, port=10, seconds=0, gateway="0016c001f0000001", address="01fd9738", eui=EUI):
    body = {
        "deduplicationId": str(uuid.uuid4()),
        "time": (NOON + timedelta(seconds=seconds)).isoformat(),
        "deviceInfo": {"tenantName": "Harbour", "deviceName": "buoy", "devEui": eui, "tags": {}},
        "devAddr": address,
        "dr": 5,
        "fCnt": counter,
        "fPort": port,
        "data": base64.b64encode(code).decode(),
        "rxInfo": [{"gatewayId": gateway, "rssi": -97, "snr": 7.5}],
    }
    return f"application/boats/device/{eui}/event/up", json.dumps({k: v for k, v in body.items() if v}).encode()


def things_stack(code, counter, *, port=10, seconds=0, gateway="pier", session="AYJyW27X6QEJiBQt2m4Ifg==", eui=EUI):
    moment = f"{NOON + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S.%f}729Z"
    message = {
        "session_key_id": session,
        "f_port": port,
        "f_cnt": counter,
        "frm_payload": base64.b64encode(code).decode(),
        "rx_metadata": [{"gateway_ids": {"gateway_id": gateway}, "rssi": -99}],
        "received_at": moment,
    }
    ids = {"device_id": "buoy", "application_ids": {"application_id": "boats"}, "dev_addr": "260BA38C"}
    body = {
        "end_device_ids": ids | ({"dev_eui": eui.upper()} if eui else {}),
        "correlation_ids": [f"gs:uplink:{uuid.uuid4()}"],
        "received_at": moment,
        "uplink_message": {name: value for name, value in message.items() if value},
    }
    return "v3/boats@ttn/devices/buoy/up", json.dumps(body).encode()


class Mosquitto:
    def __init__(self, folder, options):
        self.program = shutil.which("mosquitto") or needs.installed("/usr/sbin/mosquitto", "mosquitto")
        folder.mkdir(parents=True, exist_ok=True)
        self.port = needs.free_port()
        self.settings = folder / "mosquitto.conf"
        self.log = folder / "mosquitto.log"
        self.url = f"mqtt://127.0.0.1:{self.port}"
        usual = {"listener": f"{self.port} 127.0.0.1", "user": getpass.getuser(), "allow_anonymous": "true"}
        usual |= {"persistence": "true", "persistence_location": f"{folder}/", "set_tcp_nodelay": "true"}
        self.settings.write_text("".join(f"{name} {value}\n" for name, value in (usual | options).items()))

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen([self.program, "-c", self.settings], stdout=log, stderr=log)
        until(self._listens, pause=0.02)

    def _listens(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def publish(self, *messages, qos=1, retain=False, **options):
        """Each is a topic and a payload."""
        publish.multiple([(*message, qos, retain) for message in messages], "127.0.0.1", self.port, **options)

    @contextmanager
    def listening(self, filter_):
        """A list that grows by each message. The session outlasts a restart of the broker."""
        messages = []
        granted = []
        client = Client(CallbackAPIVersion.VERSION2, uuid.uuid4().hex, clean_session=False)
        client.on_message = lambda *given: messages.append(given[2])
        client.on_subscribe = lambda *_: granted.append(1)
        client.reconnect_delay_set(1, 1)
        client.connect("127.0.0.1", self.port)
        client.subscribe(filter_, 1)
        client.loop_start()
        try:
            until(lambda: granted, pause=0.02)
            yield messages
        finally:
            client.disconnect()
            client.loop_stop()


@contextmanager
def mosquitto(folder, **options):
    broker = Mosquitto(folder, options)
    try:
        broker.start()
        yield broker
    finally:
        broker.stop()


class BridgeProcess:
    def __init__(self, folder, broker_url, caller, arguments):
        self.output = folder / "bridge.jsonl"
        self.errors = folder / "bridge.log"
        self.command = [sys.executable, "-m", "likewire_services", "mqtt", broker_url, "--json", *map(str, arguments)]
        self.settings = {"LIKEWIRE_URL": caller.url, "LIKEWIRE_TOKEN": caller.token, "LIKEWIRE_STATE": str(folder)}

    def launch(self):
        with self.output.open("wb") as output, self.errors.open("wb") as errors:
            self.process = subprocess.Popen(self.command, env=os.environ | self.settings, stdout=output, stderr=errors)

    def start(self):
        self.launch()
        self.wait_for("listening")

    def events(self, kind):
        events = map(json.loads, self.output.read_text().split("\n")[:-1])
        return [event for event in events if event["event"] == kind]

    def wait_for(self, kind, count=1):
        """Published events count by their codes."""

        def enough():
            assert self.process.poll() is None, self.errors.read_text()
            return sum(event.get("count", 1) for event in self.events(kind)) >= count

        until(enough, pause=0.02)
        return self.events(kind)

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def bridged(folder, broker_url, caller, *arguments):
    bridge = BridgeProcess(folder, broker_url, caller, arguments)
    try:
        bridge.start()
        yield bridge
    finally:
        bridge.kill()
