import pytest

import likewire
from likewire.errors import InputError
from likewire.export.table import flat_table
from tools.reference import ROOT


def test_a_weighted_model_is_refused_with_the_way_out():
    with pytest.raises(InputError, match=r"floating point.*--method pks"):
        flat_table(likewire.Model.load(ROOT / "docs/vectors/weighted.model"))


def test_a_word_that_the_encoder_cannot_hold_is_refused():
    model = likewire.Model.load(ROOT / "docs/vectors/general.model")
    with pytest.raises(InputError, match="160 bytes"):
        flat_table(model.revised({"vocabulary": b"x" * 160 + model.parts["vocabulary"]}))
