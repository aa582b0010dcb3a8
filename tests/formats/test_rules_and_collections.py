"""Profiles with rules, and files of codes."""

import pytest

import likewire
from likewire.search.code_file import CodeFile
from support.samples import Sample, generations


@pytest.fixture(scope="module", params=generations()[2:], ids=lambda number: f"generation-{number}")
def sample(request):
    """The first two generations are from before both."""
    return Sample(request.param)


def test_a_profile_keeps_its_rules_and_languages(sample):
    expected = sample.expected["rules"]
    model = sample.model("weighted")
    profile = likewire.Profile.from_dict(sample.json("rules.profile.json"), model)
    assert expected["options"].items() <= profile.to_dict().items()
    titles = expected["titles"]
    assert profile.matches([model.encode(expected["text"])] * len(titles), list(titles)).tolist() == [*titles.values()]


def test_a_file_of_codes_holds_the_same_codes_titles_and_links(sample):
    expected = sample.expected["code_file"]
    collection = CodeFile.from_bytes((sample.folder / "collection.codes").read_bytes())
    assert (collection.model, [code.hex() for code in collection.codes]) == (expected["model"], expected["codes"])
    for name in ("titles", "urls"):
        assert [collection.text(name, place) or "" for place in range(len(collection.codes))] == expected[name]
