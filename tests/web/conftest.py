"""Where the page's tests run. A test with the mark `everywhere` stands for its feature in the slower settings.

--web chromium   every test in Chromium against `serve`, and the marked ones against the cluster too
--web firefox    the marked ones in Firefox against `serve`
--web all        every test in both browsers, against both
"""

import json
import secrets
import subprocess
from functools import partial
from pathlib import Path

import pytest

import likewire
from likewire.errors import InputError
from support import needs, toy
from support.servers import Caller, Embedded, embedded

LOOPBACK = {"webfeed_networks": "127.0.0.1", "webhook_networks": "127.0.0.1"}


def _is_chosen(item, choice):
    setting = item.callspec.params if hasattr(item, "callspec") else {}
    if item.path.parent != Path(__file__).parent or choice == "all":
        return True
    browser = setting.get("browser", "chromium")
    on_serve = setting.get("upstream", "serve") == "serve"
    marked = item.get_closest_marker("everywhere") is not None
    return browser == choice and (marked and on_serve if choice == "firefox" else marked or on_serve)


def pytest_collection_modifyitems(config, items):
    choice = config.getoption("--web")
    config.hook.pytest_deselected(items=[item for item in items if not _is_chosen(item, choice)])
    items[:] = [item for item in items if _is_chosen(item, choice)]


@pytest.fixture(scope="package")
def js():
    """`js(name, *arguments)` makes one of the calls of support/encoder.mjs in Node."""
    command = [needs.program("node"), Path(needs.__file__).with_name("encoder.mjs")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as node:

        def call(*request):
            print(json.dumps(request), file=node.stdin, flush=True)
            answer = json.loads(node.stdout.readline())
            if "value" in answer:
                return answer["value"]
            assert answer["code"], answer["message"]
            raise InputError(answer["message"], code=answer["code"])

        yield call


@pytest.fixture(scope="package", params=["serve", pytest.param("cluster", marks=pytest.mark.server)])
def upstream(request, tmp_path_factory):
    """The server, at its own address."""
    if request.param == "cluster":
        from support.cluster import cluster as launch
    else:
        launch = embedded
    with launch(tmp_path_factory.mktemp(request.param), toy.model(), **LOOPBACK) as running:
        yield running


@pytest.fixture(scope="package")
def server(upstream, tmp_path_factory):
    """The server as browsers reach it: the cluster through nginx, with TLS and HTTP/2."""
    if isinstance(upstream, Embedded):
        yield upstream
        return
    from support.proxy import nginx

    with nginx(tmp_path_factory.mktemp("proxy"), upstream.url, tls=True) as url:
        yield Caller(url, upstream.token, upstream.model)


@pytest.fixture
def paused(upstream):
    """While it lasts, the server takes connections and answers none."""
    return upstream.frozen if isinstance(upstream, Embedded) else partial(upstream.frozen, "gateway-1")


@pytest.fixture
def space(server):
    return server.new_space(toy.model())


@pytest.fixture(scope="package")
def starter():
    return likewire.Model.starter()


@pytest.fixture(scope="package")
def installed(server, starter):
    """The operator of a space with the model of a new install."""
    return server.new_space(starter)


@pytest.fixture
def user(installed):
    """Someone new there. Subscriptions begin now, so what other tests published is no part of their feeds."""
    return installed.as_(secrets.token_hex(6), "subscriber", "publisher")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    """Playwright holds the thread's event loop, so it is gone before the next module's tests."""
    from support.browser import launched

    with launched(request.param) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens browsers. None may meet an uncaught error, break the page's policy, or ask another origin for anything."""
    from support.browser import Visitor

    visitors = []

    def open_one(url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield open_one
    for visitor in visitors:
        visitor.context.close()
    for visitor in visitors:
        assert visitor.faults == []
        assert [
            each.url for each in visitor.requests if not each.url.removeprefix("blob:").startswith(f"{visitor.url}/")
        ] == []
