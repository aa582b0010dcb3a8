"""The signals that ask a program to stop, on whichever system it runs."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def _stop_signals() -> list[signal.Signals]:
    """Only Windows has SIGBREAK, and it has no SIGHUP. Under nohup, SIGHUP stays ignored."""
    known = signal.Signals.__members__
    numbers = [known[name] for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if name in known]
    return [number for number in numbers if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN]


def interrupt() -> None:
    raise KeyboardInterrupt


@contextmanager
def on_stop(handler: Callable[[], object]) -> Iterator[None]:
    """Not the event loop's `add_signal_handler`, which Windows lacks. Only the main thread gets signals."""
    numbers = _stop_signals() if threading.current_thread() is threading.main_thread() else []
    before = {number: signal.signal(number, lambda *_: handler()) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
