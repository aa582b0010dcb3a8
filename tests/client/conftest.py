from contextlib import closing
from types import SimpleNamespace

import pytest

from likewire_services.app.cli.main import main
from support import devices, toy
from support.servers import embedded


@pytest.fixture(scope="session")
def own_server(tmp_path_factory):
    with embedded(tmp_path_factory.mktemp("server"), toy.model()) as server:
        yield server


@pytest.fixture
def space(own_server):
    return own_server.new_space(toy.model())


@pytest.fixture
def stargazer(space):
    """A subscription to the topic science/space."""
    return space.subscribe(toy.model().profile(toy.texts("science/space", 8, first=500), strictness="many"))


@pytest.fixture
def wire(own_server):
    with closing(devices.Wire(own_server.url)) as wire:
        yield wire


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    for name in ("STATE", "CACHE", "DATA"):
        monkeypatch.setenv(f"LIKEWIRE_{name}", str(tmp_path / name.lower()))


@pytest.fixture
def run(capsys):
    """Run a command in this process, as a caller."""

    def run(caller, *arguments, fails=False):
        server = ["--url", caller.url, "--token", caller.token] if caller else []
        with pytest.raises(SystemExit) as ended:
            main([*map(str, arguments), *server])
        out, err = capsys.readouterr()
        assert bool(ended.value.code) == fails, (ended.value.code, err)
        rows = devices.json_lines(out) if "--json" in arguments else None
        return SimpleNamespace(out=out, err=f"{err}{ended.value.code or ''}", rows=rows)

    return run
