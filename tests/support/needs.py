"""Data and programs that some tests need. A missing one skips the test, with the reason."""

import gzip
import json
import os
import shutil
from functools import cache
from pathlib import Path

import pytest

from likewire_services.app.cluster.servers import free_ports


def data(*parts):
    """A path under LIKEWIRE_TEST_DATA."""
    if not (root := os.environ.get("LIKEWIRE_TEST_DATA")):
        pytest.skip("LIKEWIRE_TEST_DATA does not name the folder of public test data")
    return Path(root, *parts)


@cache
def corpus(name, split):
    """Texts and labels, in the file's order."""
    with gzip.open(data("corpora", name, f"{split}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [row["text"] for row in rows], [row["label"] for row in rows]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def installed(path, package):
    return Path(path) if Path(path).exists() else pytest.skip(f"{package} is not installed")


def free_port():
    return next(free_ports())
