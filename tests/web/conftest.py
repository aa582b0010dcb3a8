import json
import subprocess
from pathlib import Path

import pytest

from likewire.errors import InputError
from support import needs, toy
from support.servers import embedded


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


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with embedded(tmp_path_factory.mktemp("web"), toy.model()) as running:
        yield running


@pytest.fixture
def space(server):
    return server.new_space(toy.model())


@pytest.fixture(scope="module")
def browser():
    """Playwright holds the thread's event loop, so it is gone before the next module's tests."""
    from support.browser import chromium

    with chromium() as running:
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
        assert [each.url for each in visitor.requests if not each.url.startswith(f"{visitor.url}/")] == []
