"""The samples of the general method, with a model of a few hundred words that is cut from the starter."""

import json
from pathlib import Path
from string import ascii_lowercase

import numpy as np

import likewire
from likewire.methods.general import layout
from likewire.methods.general.codec import BACKGROUND_CODES
from support import toy
from support.general import batches, subscribe
from support.servers import Caller

_OTHER_WORDS = 120


def small_model() -> likewire.Model:
    starter = likewire.Model.starter()
    vocabulary = starter.vocabulary
    toy_words = " ".join([*toy.OWN_WORDS.values(), *toy.PARENT_WORDS.values(), toy.COMMON_WORDS]).split()
    others = np.flatnonzero(starter.array("appeal", "u1", vocabulary.listed))[:2400][:: 2400 // _OTHER_WORDS].tolist()
    kept = sorted({*others, *(vocabulary.forms[word] for word in toy_words)})
    parts = {
        name: np.frombuffer(starter.parts[name], np.uint8).reshape(vocabulary.listed, -1)[kept].tobytes()
        for name in ("appeal", "weights", "vectors")
    }
    parts["vocabulary"] = "\n".join(vocabulary.readable[word] for word in kept).encode()
    parts["irregular"] = b"loaves loaf"
    model = starter.revised(parts)
    rng = np.random.default_rng(0)
    texts = [" ".join(vocabulary.readable[word] for word in rng.choice(others, 10)) for _ in range(BACKGROUND_CODES)]
    background = layout.read(model.encode_many(texts), model.budget).words
    return model.revised({"background": background.astype("<i4").tobytes()})


def _unlisted_word(model: likewire.Model) -> str:
    """One that is hashed to a number of more than 16 bits. Which do depends on the length of the list."""
    words = (f"zyzzogeto{letter}" for letter in ascii_lowercase)
    return next(word for word in words if model.vocabulary.find(word) > 0xFFFF)


def write_files(folder: Path, model: likewire.Model) -> dict:
    """A stream, codes that it resolved, and a profile with marks."""
    unlisted = _unlisted_word(model)
    codes = model.encode_many([f"{unlisted} {unlisted} regatta", *toy.corpus(each=20)[0]])
    stream = model.stream(codes)
    (folder / "general.stream").write_bytes(stream.to_bytes())
    resolved = stream.resolve(codes[:8])
    assert resolved.words.max() > 0xFFFF
    (folder / "general.resolved").write_bytes(resolved.pack())

    right, wrong = model.encode_many([toy.text("home/garden"), toy.text("sport/sailing")])
    profile = model.profile(toy.texts("sport/sailing", 5), stream=stream, keywords=["spinnaker"], disabled=["tide"])
    stored = profile.marked(right=[right], wrong=[wrong]).to_dict()
    (folder / "general.profile.json").write_text(json.dumps(stored), "utf-8")
    return {
        "stream": {"id": stream.id, "codes": [code.hex() for code in stream.codes]},
        "resolved": {
            "codes": [code.hex() for code in codes[:8]],
            "topics": resolved.topics.tolist(),
            "places": resolved.places.tobytes().hex(),
        },
        "marked": {"right": right.hex(), "wrong": wrong.hex()},
    }


def populate(server: Caller, model: likewire.Model) -> dict:
    """A space with two streams, and a subscription with a right mark and a wrong one."""
    space = server.new_space(model)
    texts = {name: toy.text("sport/sailing", 5000 + place) for place, name in enumerate(["right", "wrong"])}
    subscription = subscribe(space, list(texts.values()), strictness="many")
    for name, text in texts.items():
        space.publish({name: text})
        [notification] = [each for each in space.feed(subscription) if each["document"] == name]
        mark = f"/v1/subscriptions/{subscription}/marks/{notification['id']}"
        space.call("PUT", mark, 204, json={"right": name == "right"})
    streams = [batch.stream for batch in batches(space)]
    assert len(set(streams)) == 2
    right, wrong = space.feed(subscription)  # a mark changes nothing that came before it
    stored = {"token": space.token, "subscription": subscription, "notification": right}
    return {**stored, "documents": [right["document"], wrong["document"]], "texts": texts, "streams": streams}
