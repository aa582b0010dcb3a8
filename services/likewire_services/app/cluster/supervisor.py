"""Child processes that are started again when they die, and that never outlive this one.

They share a process group with a guard, a shell that waits on a pipe from us. However we end, the pipe closes, and the
guard kills the group. Being in their own group also keeps Ctrl-C from them, so that they can be stopped in order.
"""

import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from likewire.backoff import Schedule

_GUARD = ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]
_WATCH_SECONDS = 0.1
_STOP_SECONDS = 60
_RESTARTS = Schedule(0.2, 30)
_STABLE_SECONDS = 30
_LOG_BYTES = 16 << 20


class Program(NamedTuple):
    name: str
    command: list[str]
    folder: Path  # where it runs
    environment: Mapping[str, str] | None = None


@dataclass
class _Child:
    program: Program
    process: subprocess.Popen[bytes]
    started_at: float
    exits: int = 0
    failures: int = 1  # in a row; it starts at 1, so that a child that is never stable waits longer from the first
    due_at: float | None = None


class Supervisor:
    def __init__(self, logs: Path, report: Callable[[str], None]) -> None:
        logs.mkdir(parents=True, exist_ok=True)
        self._logs = logs
        self._report = report
        self._children: dict[str, _Child] = {}
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
        self._group = self._guard.pid
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    def log(self, name: str) -> Path:
        return self._logs / f"{name}.log"

    def names(self) -> list[str]:
        return list(self._children)

    def pid(self, name: str) -> int:
        return self._children[name].process.pid

    def exits(self, name: str) -> int:
        return self._children[name].exits

    def start(self, program: Program) -> None:
        with self._lock:
            if program.name not in self._children:
                self._children[program.name] = _Child(program, self._spawn(program), time.monotonic())

    def stop(self, names: Iterable[str], by: signal.Signals = signal.SIGTERM) -> dict[str, int]:
        """End these for good, together, by force if they take too long. Returns their exit statuses."""
        with self._lock:
            processes = {name: self._children.pop(name).process for name in list(names) if name in self._children}
        for process in processes.values():
            process.send_signal(by)
            process.send_signal(signal.SIGCONT)
        limit = time.monotonic() + _STOP_SECONDS
        for process in processes.values():
            try:
                process.wait(max(0, limit - time.monotonic()))
            except subprocess.TimeoutExpired:
                process.kill()
        return {name: process.wait() for name, process in processes.items()}

    def close(self) -> None:
        """Kills whatever has not been stopped."""
        self._closing.set()
        self._watcher.join()
        self.stop(self.names(), signal.SIGKILL)
        self._guard.communicate()

    def _spawn(self, program: Program) -> subprocess.Popen[bytes]:
        program.folder.mkdir(parents=True, exist_ok=True)
        with self.log(program.name).open("ab") as output:
            return subprocess.Popen(
                program.command,
                cwd=program.folder,
                env=program.environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                process_group=self._group,
            )

    def _watch(self) -> None:
        while not self._closing.wait(_WATCH_SECONDS):
            with self._lock:
                if self._guard.poll() is not None:
                    self._replace_guard()
                for child in self._children.values():
                    try:
                        self._restart_if_exited(child)
                        self._trim(self.log(child.program.name))
                    except OSError as error:  # a full disk, say, which must not end the watch over the rest
                        if child.due_at is not None:
                            child.due_at = time.monotonic() + _RESTARTS.longest
                            self._report(f"{child.program.name} cannot be started: {error}")

    def _replace_guard(self) -> None:
        self._guard.communicate()
        try:
            self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=self._group)
        except PermissionError:  # the group went with its last member
            self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
            self._group = self._guard.pid

    def _restart_if_exited(self, child: _Child) -> None:
        now = time.monotonic()
        name = child.program.name
        if (status := child.process.poll()) is None:
            return
        if child.due_at is None:
            was_stable = now - child.started_at > _STABLE_SECONDS
            child.failures = 1 if was_stable else child.failures + 1
            child.exits = child.exits + 1
            child.due_at = now + _RESTARTS.pause(child.failures)
            how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
            self._report(f"{name} {how}; starting it again (see {self.log(name)})")
        elif now >= child.due_at:
            child.process = self._spawn(child.program)
            child.started_at = now
            child.due_at = None

    @staticmethod
    def _trim(log: Path) -> None:
        """The child appends to its open file, so that file stays and its contents move."""
        if log.stat().st_size > _LOG_BYTES:
            shutil.copyfile(log, log.with_suffix(".log.1"))
            log.write_bytes(b"")
