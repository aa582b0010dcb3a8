import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from likewire import InputError, Model
from likewire.methods.starter import FIRST_VERSION
from likewire.model_file import container
from support import toy


def refusal(load, *arguments):
    with pytest.raises(InputError) as caught:
        load(*arguments)
    return caught.value


def test_a_saved_model_keeps_its_id_and_its_codes(tmp_path):
    toy.model().save(tmp_path / "model")
    loaded = Model.load(tmp_path / "model")
    texts = toy.texts("home/garden", 5)
    assert (loaded.id, loaded.encode_many(texts)) == (toy.model().id, toy.model().encode_many(texts))
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@given(st.data())
def test_a_file_that_is_cut_short_or_changed_is_refused(data):
    whole = toy.model().to_bytes()
    place = data.draw(st.integers(0, len(whole) - 1))
    assert refusal(Model.from_bytes, whole[:place]).code == "damaged_model"
    changed = whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :]
    assert refusal(Model.from_bytes, changed).code in ("damaged_model", "newer_format")


def test_a_newer_format_asks_for_an_upgrade():
    error = refusal(Model.from_bytes, container.MAGIC + b"\x02\x00anything")
    assert error.code == "newer_format" and "upgrade" in str(error)


def test_a_missing_file_is_named(tmp_path):
    assert "absent" in str(refusal(Model.load, tmp_path / "absent"))


def test_each_part_is_verified_against_the_manifest():
    model = toy.model()
    assert Model.assemble(model.manifest, model.parts).id == container.model_id(model.manifest) == model.id
    assert "list-2" in str(refusal(Model.assemble, model.manifest, {**model.parts, "list-2": b"other"}))
    assert "missing" in str(refusal(Model.assemble, model.manifest, {}))


@pytest.mark.parametrize(
    "part",
    ["vocabulary", "rarity", "classifier", "likeness", "vectors", "usual", "background", "list-0", "generalisations"],
)
def test_a_part_of_the_wrong_shape_is_refused_though_its_hash_is_right(part):
    forged = toy.model().revised({part: toy.model().parts[part] + b"\nx\n"})
    assert refusal(Model.from_bytes, forged.to_bytes()).code == "damaged_model"


@given(st.data(), st.sampled_from([None, -1, 10**12, 1e300, "x", [], [[]], {}]))
def test_a_manifest_with_any_field_wrong_loads_or_is_refused(data, value):
    fields = json.loads(toy.model().manifest)
    within = data.draw(st.sampled_from([fields, fields["settings"], fields["parts"][0]]))
    within[data.draw(st.sampled_from(sorted(within)))] = value
    try:
        model = Model.assemble(json.dumps(fields).encode(), toy.model().parts)
    except InputError as error:
        assert error.code in ("damaged_model", "newer_format")
    else:
        assert model.explain(model.encode(toy.text("home/garden"))).keywords


def test_the_starter_is_the_one_that_stored_codes_were_made_with():
    assert Model.starter(version=1).id == "ff609245d9b7657e816e94e25ca3e4a5"


def test_the_starter_is_small_and_encodes_with_numpy_alone():
    program = """import sys, likewire
model = likewire.Model.starter(version=1)
print(model.explain(model.encode("The owl lays its eggs in a nest, and both birds feed the chicks.")).topics[0])
print({"scipy", "sklearn", "numba", "Stemmer", "pydantic"} & set(sys.modules))"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["Science/Biology/Birds", "set()"]
    assert FIRST_VERSION.stat().st_size <= 5_000_000
