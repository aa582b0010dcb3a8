"""TLS, client certificates and SASL, against a broker that demands them."""

import shutil
import subprocess
from contextlib import aclosing
from types import SimpleNamespace

import pytest

from likewire.errors import InputError
from likewire_services.app.cluster.servers import free_ports
from likewire_services.runtime.settings import Settings
from likewire_services.storage.kafka.connection import connection_options
from likewire_services.storage.kafka.logs import open_kafka
from likewire_services.storage.log import CODES, SUBMISSIONS
from support import backends
from support.backends import SHOUTING, is_done, read, running
from support.waits import eventually

LOGIN = "org.apache.kafka.common.security.{} required {};".format


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secure")
    ports = free_ports()
    (authority, keystore), (client, client_key) = (backends.certificate(folder, name) for name in ("broker", "client"))
    addresses = {protocol: f"127.0.0.1:{next(ports)}" for protocol in ("SSL", "SASL_SSL", "SASL_PLAINTEXT")}

    def listeners(broker):
        internal = {"PLAINTEXT": f"127.0.0.1:{broker.port}", "CONTROLLER": f"127.0.0.1:{broker.controller_port}"}
        properties = {
            "listeners": ",".join(f"{name}://{address}" for name, address in (addresses | internal).items()),
            "listener.security.protocol.map": ",".join(
                [*(f"{name}:{name}" for name in addresses), *(f"{name}:PLAINTEXT" for name in internal)]
            ),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": client,
            "listener.name.ssl.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        }
        for name in ("listener.name.sasl_ssl", "listener.name.sasl_plaintext"):
            properties[f"{name}.plain.sasl.jaas.config"] = LOGIN("plain.PlainLoginModule", 'user_ada="secret"')
            properties[f"{name}.scram-sha-512.sasl.jaas.config"] = LOGIN("scram.ScramLoginModule", "")
        return properties

    def add_scram_user(program):
        shutil.rmtree(program.folder / "data")
        tool = ["kafka.tools.StorageTool", "format", "-t", "A" * 21 + "w", "-c", "server.properties"]
        user = ["--add-scram", "SCRAM-SHA-512=[name=ada,password=secret]"]
        subprocess.run([*program.command[:-2], *tool, *user], cwd=program.folder, check=True, capture_output=True)

    with backends.kafka(folder, listeners, add_scram_user) as broker:

        def settings(protocol, **others):
            right = {"kafka_username": "ada", "kafka_password": "secret"} if "SASL" in protocol else {}
            right |= {"kafka_ca": authority} if protocol.endswith("SSL") else {}
            right |= {"kafka_certificate": client_key} if protocol == "SSL" else {}
            return broker.settings(kafka=addresses[protocol], kafka_security=protocol, **right | others)

        yield SimpleNamespace(settings=settings, stranger=client)


@pytest.mark.server
@pytest.mark.parametrize(
    ("protocol", "mechanism"), [("SSL", "PLAIN"), ("SASL_SSL", "SCRAM-SHA-512"), ("SASL_PLAINTEXT", "PLAIN")]
)
async def test_every_kind_of_client_gets_through(secure, protocol, mechanism):
    async with open_kafka(secure.settings(protocol, kafka_sasl_mechanism=mechanism)) as logs:
        await logs[SUBMISSIONS].append(b"private", partition=0)
        async with running(logs.run_stage(SHOUTING)), aclosing(logs.share("group")) as shares:
            await eventually(lambda: is_done(logs))
            assert (await anext(shares))("key")
        assert [entry.value for entry in await read(logs[CODES])] == [b"PRIVATE"]


@pytest.mark.server
async def test_settings_that_can_never_work_are_named_and_not_waited_on(secure):
    for wrong, message in [
        ({"kafka_password": "wrong"}, "refused the SASL settings"),
        ({"kafka_password": "wrong", "kafka_sasl_mechanism": "PLAIN"}, "refused the SASL settings"),
        ({"kafka_sasl_mechanism": "SCRAM-SHA-256"}, "refused the SASL settings"),
        ({"kafka_ca": secure.stranger}, "certificate .* is not trusted"),
    ]:
        with pytest.raises(InputError, match=message):
            async with open_kafka(secure.settings("SASL_SSL", **wrong)):
                pass


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"kafka_security": "SASL_PLAINTEXT"}, "LIKEWIRE_KAFKA_USERNAME"),
        ({"kafka_security": "SSL", "kafka_ca": "missing.pem"}, "PEM"),
        ({"kafka_ca": "authority.pem"}, "neither SSL nor SASL_SSL"),
        ({"kafka": "127.0.0.1:port"}, "HOST:PORT"),
        ({"kafka": " , "}, "HOST:PORT"),
    ],
)
def test_incomplete_settings_are_refused_before_anything_is_sent(wrong, message):
    with pytest.raises(InputError, match=message):
        connection_options(Settings(**wrong))
