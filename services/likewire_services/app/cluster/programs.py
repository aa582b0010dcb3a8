"""The programs that a cluster needs besides likewire: Java, Kafka's jars and Redis."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from likewire.errors import InputError
from likewire.user_folders import user_folder

KAFKA_VERSION = "4.4.0"
_LEAST_JAVA = 17
_ARTIFACTS = (
    ("org.apache.kafka", "kafka_2.13", KAFKA_VERSION),
    ("org.slf4j", "slf4j-api", "2.0.17"),
    ("org.slf4j", "slf4j-simple", "2.0.17"),
)
_PACKAGES = {  # what each is called, then its package in Debian and in Homebrew
    "java": (f"Java {_LEAST_JAVA} or later", "default-jre-headless", "openjdk"),
    "mvn": ("Maven", "maven", "maven"),
    "redis-server": ("Redis", "redis-server", "redis"),
}


def _jars_folder() -> Path:
    return user_folder("cache").absolute() / f"kafka-{KAFKA_VERSION}"


def check_programs() -> None:
    """Name everything that is missing at once. Maven is needed only until the jars are here."""
    if os.name != "posix":
        raise InputError("a cluster needs Linux or macOS; `likewire serve` runs anywhere", code="missing_program")
    needed = [name for name in _PACKAGES if name != "mvn" or not _jars_folder().exists()]
    if missing := [name for name in needed if shutil.which(name) is None]:
        titles = ", ".join(f"{_PACKAGES[name][0]} ({name})" for name in missing)
        debian, homebrew = (" ".join(_PACKAGES[name][place] for name in missing) for place in (1, 2))
        message = f"install {titles}: `apt install {debian}` or `brew install {homebrew}`"
        raise InputError(f"{message}. (`likewire serve` needs no other program.)", code="missing_program")
    banner = subprocess.run(["java", "-version"], capture_output=True, text=True, errors="replace").stderr
    if (version := re.search(r'version "(\d+)', banner)) is None or int(version[1]) < _LEAST_JAVA:
        found = banner.strip().partition("\n")[0]
        raise InputError(f"install {_PACKAGES['java'][0]}: `java -version` says {found!r}", code="missing_program")


def _pom() -> str:
    coordinates = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>".format
    dependencies = "".join(f"<dependency>{coordinates(*artifact)}</dependency>" for artifact in _ARTIFACTS)
    project = f"<modelVersion>4.0.0</modelVersion>{coordinates('likewire', 'broker', 1)}"
    return f"<project>{project}<dependencies>{dependencies}</dependencies></project>"


def kafka_jars(report: Callable[[str], None]) -> Path:
    """The folder of Kafka's jars, which Maven fetches at first use. It appears whole or not at all."""
    folder = _jars_folder()
    if not folder.exists():
        report(f"Fetching Apache Kafka {KAFKA_VERSION} (43 MB) into {folder}, once ...")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            Path(draft, "pom.xml").write_text(_pom())
            command = [
                "mvn",
                "-q",
                "-B",
                "--strict-checksums",
                "dependency:copy-dependencies",
                "-DoutputDirectory=jars",
            ]
            maven = subprocess.run(command, cwd=draft, capture_output=True, text=True, errors="replace")
            if maven.returncode:
                reason = (maven.stdout + maven.stderr).strip()[:600]
                raise InputError(f"Maven could not fetch Kafka:\n{reason}", code="missing_program")
            try:
                Path(draft, "jars").rename(folder)
            except OSError:
                if not folder.exists():  # else another launcher was quicker
                    raise
    return folder
