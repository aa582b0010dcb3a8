"""Writes a sample of every stored format, for `tests/formats` to open in all later releases."""

import sys
from pathlib import Path

# The made-up corpus and the ways to drive a server are those of the tests.
sys.path.append(str(Path(__file__).parents[2] / "tests"))
