"""Running a command in the test's own process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from likewire.text.corpus import write_corpus
from likewire.text.document import Document
from likewire_services.app.cli.main import main
from support import toy


class Printed(NamedTuple):
    out: str
    err: str


def run(line, *, fails=False):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err, pytest.raises(SystemExit) as end:
        main(line.split())
    assert bool(end.value.code) == fails, (end.value.code, err.getvalue())
    return Printed(out.getvalue(), f"{err.getvalue()}{end.value.code or ''}")


def write_toy_corpus(path, each=40, first=0, relabel=lambda place, label: label):
    rows = enumerate(zip(*toy.corpus(each, first), strict=True))
    write_corpus([Document(str(place), "", text, relabel(place, label)) for place, (text, label) in rows], path)
