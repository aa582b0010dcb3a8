"""nginx on loopback, in front of a server."""

from contextlib import closing, contextmanager

import httpx

from likewire_services.app.cluster.supervisor import Program, Supervisor
from support import needs
from support.backends import certificate
from support.waits import until


@contextmanager
def nginx(folder, upstream, tls=False):
    """With nothing set but where its files go, where it passes requests, and room for a model. Gives its address."""
    port = needs.free_port()
    url = f"{'https' if tls else 'http'}://127.0.0.1:{port}"
    listen = f"listen 127.0.0.1:{port};"
    if tls:
        public, with_key = certificate(folder, "proxy")
        listen = f"listen 127.0.0.1:{port} ssl http2; ssl_certificate {public}; ssl_certificate_key {with_key};"
    paths = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    site = f"server {{ {listen} client_max_body_size 0; location / {{ proxy_pass {upstream}; }} }}"
    process = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
    (folder / "nginx.conf").write_text(f"{process} http {{ access_log off; {paths} {site} }}")

    def answers():
        try:
            return httpx.get(f"{url}/healthz", verify=False).is_success
        except httpx.TransportError:
            return False

    with closing(Supervisor(folder / "logs", print)) as supervisor:
        line = [needs.program("nginx"), "-e", "stderr", "-p", str(folder), "-c", "nginx.conf"]
        supervisor.start(Program("nginx", line, folder))
        until(answers)
        yield url
