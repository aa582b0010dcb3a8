"""A failure here means that something which users have stored no longer opens, or means something else.

Mend the code, never the sample. When a format's version rises, add a generation with `python -m tools.samples`.
"""

import pytest

from support.samples import Sample, generations


@pytest.fixture(scope="module", params=generations(), ids=lambda number: f"generation-{number}")
def sample(request):
    return Sample(request.param)
