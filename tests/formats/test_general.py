"""What the general method stores. Profiles are calibrated when they are bound, so only marks settle a match here."""

import pytest

import likewire
from likewire.methods.general.stream import GeneralStream
from likewire.model_file.resolved import Resolved
from support import toy
from support.samples import Sample, generations


@pytest.fixture(scope="module", params=generations()[1:], ids=lambda number: f"generation-{number}")
def sample(request):
    """The first generation is from before the method."""
    return Sample(request.param)


def stream_in(sample):
    return GeneralStream.from_bytes((sample.folder / "general.stream").read_bytes(), sample.model("general"))


def test_a_model_keeps_its_id_and_gives_the_same_codes_with_the_same_words(sample):
    model = sample.model("general")
    expected = sample.expected["models"]["general"]
    assert (model.id, model.method) == (expected["id"], "general")
    for document in expected["documents"]:
        assert model.encode(document["text"]).hex() == document["code"]
        assert sorted(model.explain(bytes.fromhex(document["code"])).keywords) == sorted(document["keywords"])


def test_a_stream_keeps_its_id_and_its_codes(sample):
    stream = stream_in(sample)
    assert {"id": stream.id, "codes": [code.hex() for code in stream.codes]} == sample.expected["general"]["stream"]


def test_resolved_codes_keep_their_words_topics_and_places(sample):
    data = (sample.folder / "general.resolved").read_bytes()
    expected = sample.expected["general"]["resolved"]
    resolved = Resolved.unpack(data)
    meant = sample.model("general").resolve(list(map(bytes.fromhex, expected["codes"])))
    assert data[0] == 2
    assert (resolved.words.tolist(), resolved.starts.tolist()) == (meant.words.tolist(), meant.starts.tolist())
    assert (resolved.topics.tolist(), resolved.places.tobytes().hex()) == (expected["topics"], expected["places"])


def test_a_profile_keeps_its_recipe_and_its_marks(sample):
    model = sample.model("general")
    stored = sample.json("general.profile.json")
    profile = likewire.Profile.from_dict(stored, model, stream=stream_in(sample))
    marked = sample.expected["general"]["marked"]
    assert profile.matches([bytes.fromhex(marked["right"]), bytes.fromhex(marked["wrong"])]).tolist() == [True, False]
    for field in ("keywords", "disabled", "marks"):
        assert profile.to_dict()[field] == stored[field] != []
    boat, comet = profile.with_marks([]).scores(
        model.encode_many([toy.text(t, 1) for t in ("sport/sailing", "science/space")])
    )
    assert boat > comet
