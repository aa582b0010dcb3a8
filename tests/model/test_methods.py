import subprocess
import sys

import pytest

import likewire
from likewire.methods.table import METHODS
from support import toy


def model_of(method):
    return likewire.Model.starter() if method == "general" else toy.model(method=method)


@pytest.mark.parametrize("method", METHODS)
def test_a_stored_profile_holds_weights_if_its_method_says_so(method):
    stored = model_of(method).profile(toy.texts("sport/sailing", 5)).to_dict()
    assert ("word_weights" in stored["interests"][0]) == METHODS[method].stores_weights


@pytest.mark.parametrize("method", METHODS)
def test_encoding_loads_no_matching_and_no_other_methods_codec(method, tmp_path):
    model_of(method).save(tmp_path / "model")
    script = "import likewire, sys; likewire.Model.load(sys.argv[1]).encode('a keel'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"], text=True).split()
    assert [name for name in METHODS if f"likewire.methods.{name}.codec" in loaded] == [method]
    assert "likewire.matching" not in loaded
