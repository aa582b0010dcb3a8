"""The compose file without Docker: each container is a process with a loopback address and a folder of its own."""

import json
import os
import re
import secrets
import struct
import subprocess
import sys
from contextlib import closing, suppress

import httpx
import msgpack
import pytest
from aiokafka import AIOKafkaProducer
from aiokafka.conn import create_conn
from aiokafka.errors import KafkaConnectionError
from aiokafka.protocol.metadata import MetadataRequest

from likewire_services.app.cluster import servers
from likewire_services.app.cluster.programs import kafka_jars
from likewire_services.app.cluster.supervisor import Program, Supervisor
from likewire_services.runtime.settings import SERVICES
from support import needs, toy
from support.backends import need_kafka
from support.servers import Caller, notifications
from support.waits import until
from tools.reference import ROOT

SECRETS = {
    f"LIKEWIRE_{name}": secrets.token_hex(16)
    for name in ("OPERATOR_TOKEN", "SECRETS_KEY", "REDIS_PASSWORD", "KAFKA_PASSWORD")
}


def compose_config(variables):
    command = [needs.program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    return subprocess.run(command, cwd=ROOT, env=os.environ | variables, capture_output=True, text=True)


def test_no_secret_has_a_default_and_only_the_public_address_is_exposed():
    for missing in SECRETS:
        result = compose_config({name: value for name, value in SECRETS.items() if name != missing})
        assert result.returncode != 0
        assert missing in result.stderr
    services = json.loads(compose_config(SECRETS).stdout)["services"]
    exposed = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", ())]
    assert exposed == [("front", "127.0.0.1")]
    assert not any("container_name" in service for service in services.values())


def test_the_image_is_built_once_and_never_pulled():
    services = json.loads(compose_config(SECRETS).stdout)["services"]
    assert [name for name, service in services.items() if "build" in service] == ["gateway"]
    assert {services[name]["image"] for name in SERVICES} == {"likewire:local"}
    assert {services[name]["pull_policy"] for name in SERVICES} == {"build", "never"}


def programs(folder, services, addresses):
    def localised(text, name):
        text = re.sub(r"[\w-]+(?=:\d{4})", lambda host: addresses.get(host[0], host[0]), text)
        return re.sub(
            r"^(/var/lib/kafka)?/data$", str(folder / name / "data"), text.replace("0.0.0.0", addresses[name])
        )

    for name, service in services.items():
        (home := folder / name).mkdir()
        variables = {key: localised(value, name) for key, value in service.get("environment", {}).items()}
        command = [localised(word, name) for word in service.get("command") or ()]
        if name == "kafka":
            properties = (f"{key[6:].lower().replace('_', '.')}={value}" for key, value in variables.items())
            (home / "server.properties").write_text("\n".join(properties))
            java = ["java", "-Xmx512m", "-cp", f"{kafka_jars(print)}/*"]
            storage = ["kafka.tools.StorageTool", "format", "-t", "A" * 21 + "w", "-c", "server.properties"]
            subprocess.run([*java, *storage], cwd=home, check=True, capture_output=True)
            command = [*java, "kafka.Kafka", "server.properties"]
        elif name == "front":
            (home / "nginx.conf").write_text(localised((ROOT / "deploy/nginx.conf").read_text(), name))
            own = f"daemon off; master_process off; pid {home}/pid;"
            command = [needs.program("nginx"), "-c", str(home / "nginx.conf"), "-e", "stderr", "-g", own]
        elif name in SERVICES:
            command = [sys.executable, "-m", "likewire_services", *command[1:]]
        yield Program(name, command, home, os.environ | variables)


def column(items):
    """As the AsyncAPI document describes it, with none of our code."""
    return struct.pack(f"<HH{len(items)}H", len(items), 0xFFFF, *map(len, items)) + b"".join(items)


@pytest.mark.server
async def test_the_compose_files_own_commands_deliver_over_http_and_from_a_direct_writer(tmp_path):
    need_kafka()
    needs.program("redis-server")
    services = json.loads(compose_config(SECRETS).stdout)["services"]
    subnet = 1 + secrets.randbelow(200)
    addresses = {name: f"127.0.{subnet}.{number}" for number, name in enumerate(services, 1)}
    front = Caller(f"http://{addresses['front']}:8742", SECRETS["LIKEWIRE_OPERATOR_TOKEN"])

    def is_ready():
        with suppress(httpx.TransportError):
            return front.http.get("/readyz").status_code == 200

    servers.check_port(addresses["front"], 8742)
    with closing(Supervisor(tmp_path / "logs", print)) as supervisor:
        for program in programs(tmp_path, services, addresses):
            supervisor.start(program)
        until(is_ready, 240)
        model = toy.model()
        space = front.new_space(model)
        boat = toy.text("sport/sailing", 1000)
        with space.events(space.subscribe(model.profile(toy.texts("sport/sailing", 5)))) as events:
            space.publish({"over http": boat})
            assert notifications(events, 1)[0]["document"] == "over http"

            channel = json.loads((ROOT / "deploy/asyncapi.json").read_text())["channels"]["submissions"]
            name = space.call("GET", "/v1/whoami", 200)["space"]
            record = {"kind": "codes", "space": name, "publisher": "radio", "model": model.id}
            record |= {"ids": column([b"direct"]), "codes": column([model.encode(boat)])}
            schema = channel["messages"]["Submission"]["payload"]
            assert set(schema["required"]) <= set(record) <= set(schema["properties"])
            kafka = f"{addresses['kafka']}:9092"
            with pytest.raises(KafkaConnectionError), closing(stranger := await create_conn(addresses["kafka"], 9092)):
                await stranger.send(MetadataRequest(None))
            login = {"security_protocol": "SASL_PLAINTEXT", "sasl_plain_username": "likewire"}
            login["sasl_plain_password"] = SECRETS["LIKEWIRE_KAFKA_PASSWORD"]
            async with AIOKafkaProducer(bootstrap_servers=kafka, enable_idempotence=True, **login) as writer:
                topic = channel["address"].format(prefix="likewire")
                await writer.send_and_wait(topic, msgpack.packb(record), key=f"{name}/radio".encode())
            assert notifications(events, 1)[0]["document"] == "direct"
        assert [name for name in services if supervisor.exits(name)] == []
