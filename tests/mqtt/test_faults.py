import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import needs, toy
from support.backends import certificate
from support.mqtt import BridgeProcess, bridged, mosquitto
from support.servers import embedded
from support.waits import until

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with embedded(tmp_path_factory.mktemp("bridged"), toy.model()) as running:
        yield running


class Site:
    """A fresh space with a subscription, and a code that it matches."""

    def __init__(self, server):
        self.space = server.new_space(toy.model())
        self.model = toy.model()
        self.radio = self.space.as_("radio", "publisher")
        self.binding = f"--topic=codes/#={self.model.id}"
        self.subscription = self.space.subscribe(profile := self.model.profile(toy.texts("sport/sailing", 5)))
        codes = self.model.encode_many(toy.texts("sport/sailing", 20))
        self.code = next(code for code, hit in zip(codes, profile.matches(codes), strict=True) if hit)

    def sources(self):
        return Counter(item["source"] for item in self.space.feed(self.subscription))

    def settled(self, broker, **options):
        """How many documents each topic has given, once all that was sent so far is through."""
        broker.publish(("codes/last", self.code), **options)
        return until(lambda: (found := self.sources()).pop("codes/last", 0) and [found])[0]


@pytest.fixture
def site(server):
    return Site(server)


def test_a_bridge_that_is_killed_again_and_again_neither_loses_nor_repeats(site, tmp_path):
    burst = [(f"codes/{number % 10}", site.code) for number in range(1000)]
    with (
        mosquitto(tmp_path, max_queued_messages=0) as broker,
        bridged(tmp_path, broker.url, site.radio, site.binding) as bridge,
        ThreadPoolExecutor(1) as devices,
    ):
        for _ in range(4):
            sending = devices.submit(broker.publish, *burst)
            bridge.wait_for("published")
            bridge.kill()
            sending.result()
            bridge.start()
        assert site.settled(broker) == {f"codes/{number}": 400 for number in range(10)}


def test_frames_outlast_an_outage_of_the_server_and_a_kill_during_it(server, site, tmp_path):
    with mosquitto(tmp_path) as broker, bridged(tmp_path, broker.url, site.radio, site.binding) as bridge:
        server.kill()
        try:
            broker.publish(("codes/unacknowledged", site.code), qos=0)
            bridge.wait_for("waiting")
            bridge.kill()
            broker.publish(("codes/both-away", site.code), retain=True)
            bridge.start()
            broker.publish(("codes/server-away", site.code))
        finally:
            server.start()
        assert site.settled(broker) == {"codes/unacknowledged": 1, "codes/both-away": 1, "codes/server-away": 1}


def test_the_bridge_outlasts_a_restart_of_the_broker_and_stops_cleanly(site, tmp_path):
    with mosquitto(tmp_path) as broker, bridged(tmp_path, broker.url, site.radio, site.binding) as bridge:
        broker.stop()
        bridge.wait_for("waiting")
        broker.start()
        broker.publish(("codes/after", site.code))
        assert site.settled(broker) == {"codes/after": 1}
        bridge.process.terminate()
        assert (bridge.process.wait(60), bridge.errors.read_text()) == (0, "")


def test_frames_of_a_retired_model_wait_for_it_and_hold_back_no_others(site, tmp_path):
    space = site.space
    newer = toy.model(first=100)
    space.push(newer)
    space.call("PUT", "/v1/models/current", 200, json={"id": newer.id})
    space.call("DELETE", f"/v1/models/{site.model.id}", 204)
    options = site.binding, f"--topic=new/#={newer.id}"
    with mosquitto(tmp_path) as broker, bridged(tmp_path, broker.url, site.radio, *options) as bridge:
        broker.publish(("codes/old", site.code), ("new/a", newer.encode(toy.text("home/baking"))))
        assert site.model.id in bridge.wait_for("waiting")[0]["reason"]
        assert [event["model"] for event in bridge.wait_for("published")] == [newer.id]
        space.call("PUT", "/v1/models/current", 200, json={"id": site.model.id})
        assert site.settled(broker) == {"codes/old": 1}


def test_the_bridge_speaks_tls_and_names_what_is_wrong_with_its_setup(site, tmp_path):
    public, both = certificate(tmp_path, "broker")
    users = tmp_path / "users"
    subprocess.run([needs.program("mosquitto_passwd"), "-b", "-c", users, "radio", "right"], check=True)
    with mosquitto(tmp_path, certfile=public, keyfile=both, password_file=users, allow_anonymous="false") as broker:
        url = f"mqtts://radio:right@127.0.0.1:{broker.port}"
        for address, caller, binding, complaint in [
            (url.replace("right", "wrong"), site.radio, site.binding, "refuses this user"),
            (url, site.radio, f"--topic=codes/#={'0' * 16}", "has no model"),
            (url, site.space.as_("ada", "subscriber"), site.binding, "role publisher"),
        ]:
            bridge = BridgeProcess(tmp_path, address, caller, [binding, "--ca", public])
            try:
                bridge.launch()
                assert bridge.process.wait(60) == 1
            finally:
                bridge.kill()
            assert complaint in bridge.errors.read_text()
        with bridged(tmp_path, url, site.radio, site.binding, "--ca", public):
            login = {"auth": {"username": "radio", "password": "right"}, "tls": {"ca_certs": str(public)}}
            broker.publish(("codes/secure", site.code), **login)
            assert site.settled(broker, **login) == {"codes/secure": 1}
