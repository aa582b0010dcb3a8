"""Runs the tutorial's `sh` blocks, and looks for each `text` block in what the block before it printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.waits import until
from tools.reference import ROOT

PAGE = (ROOT / "docs/guides/tutorial.md").read_text("utf-8")
STEPS = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", PAGE, re.DOTALL)


@pytest.fixture
def terminal(tmp_path):
    """How to start a process as a newcomer would: no address, no token, and an empty folder."""
    environment = os.environ | {f"LIKEWIRE_{name}": str(tmp_path / name) for name in ("DATA", "STATE", "CACHE")}
    environment["LIKEWIRE_PORT"] = "0"
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {"cwd": tmp_path, "env": environment, "text": True, "stderr": subprocess.STDOUT}


@pytest.fixture
def serving(terminal, tmp_path):
    log = tmp_path / "server.log"
    command, _ = STEPS[0]
    with log.open("w") as output:
        server = subprocess.Popen(command.split(), stdout=output, **terminal)
    try:
        until(lambda: "likewire is serving" in log.read_text() or server.poll() is not None)
        assert server.poll() is None, log.read_text()
        yield
    finally:
        server.kill()
        server.wait()


def shows(printed, expected):
    """Whether the expected lines were printed, in that order. `...` stands for any part of a line."""
    lines = iter(printed.splitlines())
    patterns = (".*".join(map(re.escape, line.split("..."))) for line in expected.splitlines())
    return all(any(re.fullmatch(pattern, line) for line in lines) for pattern in patterns)


@pytest.mark.server
def test_the_tutorial_prints_what_it_shows_and_notifies_of_the_two_volcano_stories_alone(terminal, serving):
    transcript = ""
    for commands, expected in STEPS[1:]:
        if "NOTIFICATION_ID" in commands:
            [notification] = re.findall(r"likewire mark (\w+)", transcript)
            commands = commands.replace("NOTIFICATION_ID", notification)
        result = subprocess.run(["sh", "-ec", commands], stdout=subprocess.PIPE, timeout=120, **terminal)
        assert result.returncode == 0, result.stdout
        assert shows(result.stdout, expected), f"{commands}\n{result.stdout}"
        transcript += result.stdout
    assert re.findall(r"(\w+) \(from operator\)", transcript) == ["etna", "iceland"]
