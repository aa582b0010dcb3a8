"""Parsing in a process of its own, which ends at the limits on time and memory.

Some markup costs feedparser time or memory in the square of its size, and a thread cannot be stopped.
"""

import asyncio
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from likewire import limits
from likewire.errors import InputError, Unavailable
from likewire.webfeeds.entries import Feed, Page

_WALL_SECONDS = 6 * limits.WEBFEED_PARSE_SECONDS.most  # where there is no timer of processor time


class Parser:
    """Starts its process when first used, and parses one feed at a time."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "webfeeds")
        self._process: subprocess.Popen[bytes] | None = None

    async def parse(self, data: bytes, url: str, content_type: str = "", asked: str = "") -> Feed | Page:
        request = data, url, content_type, asked
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._ask, request)

    def _ask(self, request: tuple[bytes, str, str, str]) -> Feed | Page:
        if self._process is None or self._process.poll() is not None:
            self._end_process()
            # -P keeps the current folder's modules out.
            command = [sys.executable, "-P", "-m", __name__]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        process = self._process
        assert process.stdin and process.stdout
        start = time.monotonic()
        timer = threading.Timer(_WALL_SECONDS, process.kill)
        timer.start()
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            answer: Feed | Page | InputError = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._end_process()
            if time.monotonic() - start < min(_WALL_SECONDS, limits.WEBFEED_PARSE_SECONDS.most):
                raise Unavailable(f"the parser's process ended with status {process.returncode}") from None
            raise InputError(limits.WEBFEED_PARSE_SECONDS.refusal(), code="limit_exceeded") from None
        finally:
            timer.cancel()
        if isinstance(answer, InputError):
            raise answer
        return answer

    def _end_process(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def close(self) -> None:
        if process := self._process:
            process.kill()
        self._thread.shutdown(cancel_futures=True)
        self._end_process()


def _answer(request: tuple[bytes, str, str, str]) -> Feed | Page | InputError:
    from likewire.webfeeds.parsing import parse_feed

    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, limits.WEBFEED_PARSE_SECONDS.most)  # its signal ends the process
    try:
        return parse_feed(*request)
    except InputError as error:
        return error
    except MemoryError:
        return InputError(limits.WEBFEED_PARSE_BYTES.refusal(), code="limit_exceeded")
    except Exception as error:  # feedparser has no error of its own
        return InputError(f"it is damaged ({type(error).__name__})", code="not_a_feed")


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # it ends when its input does
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is set already
            resource.setrlimit(resource.RLIMIT_AS, (limits.WEBFEED_PARSE_BYTES.most,) * 2)
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(_answer(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
