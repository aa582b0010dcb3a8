"""A real cluster, through the launcher of `likewire cluster`, and the faults that can be done to it."""

import os
import secrets
import signal
from contextlib import contextmanager

import httpx
from prometheus_client.parser import text_string_to_metric_families

from likewire_services.app.cluster.launcher import planned
from likewire_services.runtime.settings import SERVICES, Settings
from likewire_services.storage.data_folder import announced
from support import needs
from support.backends import need_kafka
from support.servers import Caller
from support.waits import until


class Clustered(Caller):
    """Children go by the launcher's names: gateway-1, notifier-2, kafka-1, redis."""

    def __init__(self, plan, model, usual):
        super().__init__(plan.url, plan.settings.operator_token.get_secret_value(), model)
        self.plan = plan
        self.supervisor = plan.supervisor
        self.usual = usual
        self.settings = plan.settings
        self.data = plan.settings.data

    def start(self, *names):
        """These, or all but the spares. Returns when everything that runs is ready."""
        self.plan.start(*names or self.usual)
        self.plan.wait_until_ready()

    def stop(self, *names):
        """These or all, for good. Returns each one's exit status."""
        return self.supervisor.stop(names) if names else self.plan.stop()

    def kill(self, *names):
        self.supervisor.stop(names or self.supervisor.names(), signal.SIGKILL)

    def crash(self, name):
        """kill -9, and wait for the launcher to start it again."""
        pid = self.supervisor.pid(name)
        os.kill(pid, signal.SIGKILL)
        until(lambda: self.supervisor.pid(name) != pid)

    @contextmanager
    def frozen(self, *names):
        pids = [self.supervisor.pid(name) for name in names]
        try:
            for pid in pids:
                os.kill(pid, signal.SIGSTOP)
            yield
        finally:
            for pid in pids:
                os.kill(pid, signal.SIGCONT)

    def restore(self):
        """Back to the usual children, whatever a test left."""
        self.supervisor.stop(set(self.supervisor.names()) - set(self.usual))
        self.start()

    def at(self, replica, caller):
        """The same token, at one replica's own port."""
        return Caller(self.plan.replicas[replica].url, caller.token, caller.model)

    def private(self, replica, path):
        return httpx.get(self.plan.replicas[replica].private_url + path, timeout=60, verify=False)

    def metrics(self):
        running = [name for name in self.supervisor.names() if name in self.plan.replicas]
        return "".join(self.private(name, "/metrics").text for name in running)

    def metric(self, replica, name, **labels):
        families = text_string_to_metric_families(self.private(replica, "/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())

    def log(self, name):
        return self.supervisor.log(name).read_text()


@contextmanager
def cluster(folder, model=None, *, replicas=None, spares=False, brokers=1, prepare=None, **settings):
    """A running cluster with these LIKEWIRE_* settings. With `spares`, each service has one more replica to start."""
    need_kafka()
    needs.program("redis-server")
    folder.mkdir(parents=True, exist_ok=True)
    chosen = {"data": folder / "data", "port": 0, "operator_token": secrets.token_hex(16), "partitions": 3, **settings}
    if model is not None:
        model.save(chosen.setdefault("model", folder / "model"))
    counts = {service: (replicas or {}).get(service, 1) + spares for service in SERVICES}
    with planned(Settings(**chosen), counts, brokers) as plan, announced(plan.settings.data, plan.url):
        idle = {f"{service}-{count}" for service, count in counts.items() if spares}
        server = Clustered(plan, model, [name for name in plan.programs if name not in idle])
        try:
            if prepare:
                prepare(server)
            server.start()
            yield server
        finally:
            server.kill()
            server.http.close()
