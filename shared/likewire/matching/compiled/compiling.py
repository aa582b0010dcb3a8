"""How the kernels are compiled, and kept on disk."""

import zlib
from pathlib import Path
from typing import Any

from numba import njit

from likewire.matching import records

_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "nogil": True,
    "error_model": "numpy",
}  # a kernel allocates and raises nothing
_STEP_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
_SOURCES = [*sorted(Path(__file__).parent.glob("*.py")), Path(records.__file__)]
_VERSION = zlib.crc32(b"".join(source.read_bytes() for source in _SOURCES))


def kernel(function: Any) -> Any:
    """Compiled on first use, and kept beside the package or else in the user's cache."""
    function.__qualname__ += f"_{_VERSION:08x}"  # numba's cache notices changes to the function's own file only
    try:
        return njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # there is no folder to write to
        return njit(function, **_OPTIONS)


def step(function: Any) -> Any:
    """A part of a kernel, which Python cannot call."""
    return njit(function, **_STEP_OPTIONS)
