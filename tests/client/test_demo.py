"""The demo, from installs that cannot lean on the checkout. Only the dependencies are those of this environment."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import needs

pytestmark = pytest.mark.server

CHECKOUT = Path(__file__).parents[2]


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=280, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def as_wheel(source, tmp_path):
    builder = ["uv", "build"] if shutil.which("uv") else [sys.executable, "-m", "build"]
    call(*builder, "--wheel", "-o", tmp_path / "dist", source)
    return next((tmp_path / "dist").glob("*.whl"))


def as_git_url(source, tmp_path):
    git = [needs.program("git"), "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        call(*git, *arguments)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("packaged", [as_wheel, as_git_url])
def test_the_demo_runs_when_installed(packaged, tmp_path):
    source = tmp_path / "source"
    installed = tmp_path / "installed"
    home = tmp_path / "home"
    for name in ("shared", "services", "docs"):
        shutil.copytree(CHECKOUT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for path in filter(Path.is_file, CHECKOUT.iterdir()):
        if path.name != ".git":
            shutil.copy(path, source)
    pip = (
        ["uv", "pip", "install", "-p", sys.executable]
        if shutil.which("uv")
        else [sys.executable, "-m", "pip", "install"]
    )
    call(*pip, "--no-deps", "--target", installed, packaged(source, tmp_path))
    assert list(installed.glob("likewire-*.dist-info/licenses/docs/credits.md"))
    shutil.rmtree(source)
    home.mkdir()
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(installed), "HOME": str(home), "TMPDIR": str(home)}
    where = call(
        sys.executable, "-c", "import likewire as a, likewire_services as b; print(a, b)", env=environment, cwd=home
    )
    assert where.count(str(installed)) == 2

    shown = call(installed / "bin/likewire", "demo", env=environment, cwd=home)

    verdicts = re.findall(r"(right|WRONG) .*\n +like  .+\n +why  .+", shown)
    assert verdicts.count("right") > verdicts.count("WRONG"), shown
    assert "The subscriber marks" in shown and "without the mark" in shown
    sent, text = (
        int(n.replace(",", "")) for n in re.search(r"sent ([\d,]+) bytes.* for ([\d,]+) bytes", shown).groups()
    )
    assert sent < text / 5
    assert not list(home.glob("likewire-demo-*")) and not (home / ".local").exists()
