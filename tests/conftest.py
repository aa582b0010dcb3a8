import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _away_from_home(tmp_path_factory):
    """No test may read or write the user's own server, cache or agents."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("LIKEWIRE_") and name != "LIKEWIRE_TEST_DATA"]:
            patch.delenv(name)
        for name in ("CACHE", "STATE", "DATA"):
            patch.setenv(f"LIKEWIRE_{name}", str(tmp_path_factory.mktemp(name.lower())))
        yield


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")
    parser.addoption("--seeds", default="0:100", help="those of tests/simulation: FIRST:END, or a single one")
    parser.addoption(
        "--web",
        choices=["chromium", "firefox", "all"],
        default="chromium",
        help="where the page's tests run: see tests/web/conftest.py",
    )


def pytest_xdist_setupnodes():
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # or each worker's BLAS threads would spin on the other's core


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
