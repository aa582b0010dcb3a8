"""When the matcher turns from the plain scorer to compiled code. Both give the same results.

Loading the compiled search takes about half a second, and compiling it, once for each installation, a few seconds.
So a process uses the plain scorer until its work passes one of PLAIN_LIMITS, and small uses never import numba.
"""

import threading
from collections import Counter

# Summed over all calls: profiles matched against a batch, pairs of a profile and a code, and reasons given.
PLAIN_LIMITS = Counter(profiles=2500, pairs=3_000_000, reasons=30_000)

_loading = threading.Lock()
_loaded = False
_done: Counter[str] = Counter()


def warm_up() -> None:
    """Load the compiled search now, so that no later match waits for it. Blocks; any thread may call it.

    Matchers in other threads go on with the plain scorer meanwhile.
    """
    global _loaded
    with _loading:
        if not _loaded:
            from likewire.matching.compiled.search import compile_kernels

            compile_kernels()
            _loaded = True


def use_compiled(**work: int) -> bool:
    """Whether to use compiled code for this work, counted as in PLAIN_LIMITS. May load it."""
    if not _loaded:
        _done.update(work)
        counted = work if _loading.locked() else _done  # only a large call is worth waiting for another thread
        if any(counted[kind] > PLAIN_LIMITS[kind] for kind in work):
            warm_up()
    return _loaded
