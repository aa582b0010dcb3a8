"""How long work reports its progress, without knowing who shows it."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of a step, the units done, and the units in all (0 if unknown)."""


def silent(step: str, done: int, total: int) -> None:
    """Report to no one."""
