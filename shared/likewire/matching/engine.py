"""When the matcher turns from the plain scorer to compiled code. Both give the same results.

Loading the compiled search takes about half a second, and compiling it, once for each installation, a few seconds.
So a process gets by with the plain scorer until that has cost about as much, and small uses never import numba.
"""

import threading

PLAIN_SECONDS = 1.0

_loading = threading.Lock()
_loaded = False
_spent = 0.0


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


def use_compiled(plain_seconds: float) -> bool:
    """Whether to use compiled code for work that would take the plain scorer about so long. May load it."""
    global _spent
    if not _loaded:
        _spent += plain_seconds
        if (plain_seconds if _loading.locked() else _spent) > PLAIN_SECONDS:
            warm_up()
    return _loaded
