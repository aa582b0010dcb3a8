"""Every test here runs on both runtimes. Tests share a server, and each takes a space of its own."""

import pytest

from support import general, toy
from support.servers import embedded


@pytest.fixture(scope="package", params=["embedded", pytest.param("cluster", marks=pytest.mark.server)])
def server(request, tmp_path_factory):
    if request.param == "cluster":
        from support.cluster import cluster as launch
    else:
        launch = embedded
    with launch(tmp_path_factory.mktemp(request.param), toy.model(), webfeed_networks="127.0.0.1") as running:
        yield running


@pytest.fixture
def space(server):
    """The operator of a fresh space, with the toy model active."""
    return server.new_space(toy.model())


@pytest.fixture
def sailing():
    return toy.model().profile(toy.texts("sport/sailing", 5))


@pytest.fixture
def boats(sailing):
    """Texts that the sailing profile matches, each with a code of its own."""
    model = toy.model()
    candidates = toy.texts("sport/sailing", 400, first=2000)
    by_code = dict(zip(model.encode_many(candidates), candidates, strict=True))
    return [text for text, hit in zip(by_code.values(), sailing.matches(list(by_code)), strict=True) if hit]


@pytest.fixture
def general_space(server):
    """The operator of a fresh space, with the starter active."""
    return server.new_space(general.model())
