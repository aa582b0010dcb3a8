"""The tests of a module share one cluster, in which every service has a spare replica. Each takes its own space."""

import pytest

from support import toy
from support.cluster import cluster
from support.traffic import patiently


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "cluster":
            item.add_marker(pytest.mark.timeout(600))


@pytest.fixture(scope="module")
def shared(request, tmp_path_factory):
    """Made with the module's SETTINGS, if it has any."""
    settings = getattr(request.module, "SETTINGS", {})
    with cluster(tmp_path_factory.mktemp("cluster"), toy.model(), **{"spares": True, **settings}) as running:
        yield running


@pytest.fixture
def server(shared):
    yield shared
    shared.restore()
    for name in shared.plan.replicas:
        if shared.supervisor.log(name).exists():
            stray = [line for line in shared.log(name).splitlines() if not line.startswith('{"')]
            assert not stray, f"{name} logged something other than JSON"


@pytest.fixture
def space(server):
    return patiently(lambda: server.new_space(toy.model()))


@pytest.fixture
def sailing():
    return toy.model().profile(toy.texts("sport/sailing", 5))


@pytest.fixture
def boat(sailing):
    """A text that the sailing profile matches."""
    return next(text for text in toy.texts("sport/sailing", 50) if sailing.matches([toy.model().encode(text)])[0])
