from pathlib import Path

import pytest

from likewire.client.local import default_data_folder, state_folder
from likewire.user_folders import cache_folder


@pytest.mark.parametrize(
    ("folder", "kind", "usual"),
    [
        (default_data_folder, "DATA", ".local/share"),
        (state_folder, "STATE", ".local/state"),
        (cache_folder, "CACHE", ".cache"),
    ],
)
def test_our_variable_goes_before_xdgs_and_that_before_the_home_folder(folder, kind, usual, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv(f"LIKEWIRE_{kind}", "")
    monkeypatch.setenv(f"XDG_{kind}_HOME", "")
    assert folder() == tmp_path / usual / "likewire"
    assert not (tmp_path / usual).exists()
    for base in ("/elsewhere", "D:/elsewhere"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", base)
        assert folder() == Path(base, "likewire")
    monkeypatch.setenv(f"LIKEWIRE_{kind}", "ours")
    assert folder() == Path("ours")
