import likewire
from likewire.maintenance.diff import diff
from support import toy


def test_a_model_does_not_differ_from_itself():
    found = diff(toy.model(), toy.model())
    assert found.lines() == [
        "The vocabulary gains 0 words and loses 0.",
        f"0 of {len(toy.model().parts)} parts differ: 0 bytes to fetch.",
    ]


def test_what_became_of_the_topics_is_told_in_both_directions():
    names = {"sport/sailing": "sport", "sport/cycling": "sport", "home/baking": "bread", "science/medicine": None}
    rows = [(text, names.get(label, label)) for text, label in zip(*toy.corpus(first=100), strict=True)]
    old = toy.model()
    new = likewire.train(*zip(*(row for row in rows if row[1]), strict=True), budget=11, parent=old)

    forward = diff(old, new)
    back = diff(new, old)
    assert forward.settings == {"budget": (20, 11)}
    assert (forward.dropped, forward.added) == (back.added, back.dropped) == (["science/medicine"], [])
    assert forward.renamed == {"home/baking": "bread"} and back.renamed == {"bread": "home/baking"}
    assert forward.merged == back.split == {"sport": ["sport/cycling", "sport/sailing"]}
    assert not forward.split and not back.merged


def test_between_unrelated_models_only_names_tell():
    texts, labels = toy.corpus()
    found = diff(toy.model(), likewire.train(texts, [label.replace("garden", "yard") for label in labels]))
    assert (found.dropped, found.added, found.renamed) == (["home/garden"], ["home/yard"], {})
