"""A pass writes by the column what the library gives match by match, whatever the mix of models and members."""

import asyncio
import json
from dataclasses import replace
from functools import cache

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from likewire.matching.matcher import Matcher
from likewire.messages.batch import Item
from likewire.messages.records import Submission
from likewire.model_file.generalisations import Generalisations
from likewire.model_file.vocabulary import Vocabulary
from likewire_services.cascade_selection.batches import ArchivedBatch
from likewire_services.document_extension.service import extend_all
from support import toy
from support.profile_sets import profile_set

TOPICS = toy.TOPICS[:3]
AWKWARD = '"],\\%b}é'


@cache
def models():
    """The second adds words to documents, and its words read as text that JSON must escape."""
    plain = toy.model(first=100)
    words = np.arange(len(plain.vocabulary))
    forms = [[f"{AWKWARD}{word}"] for word in words]
    for form, word in plain.vocabulary.forms.items():
        forms[word].append(form)
    parts = {"generalisations": Generalisations.write(words, words * 7 % 40), "vocabulary": Vocabulary.write(forms)}
    return {model.id: model for model in (toy.model(), plain.revised(parts))}


@cache
def profile_of(member, model):
    """A member is named after its topics. The one with all of them likes anything, shared words or none."""
    texts = [text for topic in member.split() for text in toy.texts(topic, 4)]
    profile = models()[model].profile(texts, strictness="many", extend=True)
    interests = [replace(one, name=f"{AWKWARD}\n{place}") for place, one in enumerate(profile.interests)]
    if len(member.split()) == len(TOPICS):
        interests = [replace(one, words=one.words[:0], word_weights=one.word_weights[:0]) for one in interests]
    return replace(profile, interests=tuple(interests))


def batch_of(origin, partition, which, topics, skipped):
    model = list(models().values())[which]
    items = [Item(f"{origin}-{item}", model.encode(toy.text(topic, item))) for item, topic in enumerate(topics)]
    submission = Submission.of(items, model.id, kind="codes", space="s", publisher="p")
    live = np.arange(min(skipped, len(items) - 1), len(items))
    return ArchivedBatch(partition, origin, 0, submission, *extend_all([submission], model.stream()), live)


def one_by_one(members, archived):
    found = {}
    for batch in archived:
        for row, item in enumerate(batch.items.tolist()):
            for member in members:
                matcher = Matcher([profile_of(member, batch.submission.model)])
                code = batch.resolved().take([row])
                for reason in matcher.reasons(code, match := matcher.select(code)):
                    [described] = batch.descriptions.of([item], [json.dumps(reason.topics).encode()])
                    told = json.loads(b"{%b}" % described) | reason._asdict()
                    told |= {"score": match.scores.round(4).item(), "level": match.levels.item(), "language": "en"}
                    found.setdefault(member, []).append((batch.partition, batch.position(item), told))
    return found


async def by_the_column(members, archived, has_verdicts):
    async def bind(number, model):
        return profile_of(members[number], model)

    profiles = profile_set(bind, range(len(members)))
    matches = await profiles.find(archived)
    if not has_verdicts:
        matches.verdicts[:] = 0
    found = {}
    for (partition, position, body), number in zip(*await profiles.notify(matches), strict=True):
        found.setdefault(members[number], []).append((partition, position, json.loads(b"{" + body)))
    return found


MEMBERS = [*TOPICS, " ".join(TOPICS[:2]), " ".join(TOPICS)]
BATCH = st.tuples(
    st.integers(0, 2), st.integers(0, 1), st.lists(st.sampled_from(TOPICS), min_size=1, max_size=4), st.integers(0, 1)
)
MIXED = [(2, 0, TOPICS, 0), (0, 1, TOPICS, 1), (1, 0, TOPICS, 0), (2, 1, TOPICS, 0)]


@given(st.lists(st.sampled_from(MEMBERS), min_size=1, unique=True), st.lists(BATCH, max_size=5))
@example(MEMBERS, MIXED)
def test_a_pass_tells_each_member_what_the_library_would_in_the_order_of_the_archive(members, batches):
    archived = [batch_of(origin, *batch) for origin, batch in enumerate(batches)]
    expected = one_by_one(members, archived)
    for has_verdicts in (True, False):
        assert asyncio.run(by_the_column(members, archived, has_verdicts)) == expected


def test_the_sample_has_awkward_words_added_ones_and_none_at_all():
    archived = [batch_of(origin, *batch) for origin, batch in enumerate(MIXED)]
    told = [each for matches in one_by_one(MEMBERS, archived).values() for *_, each in matches]
    assert any(AWKWARD in word for each in told for word in each["keywords"])
    assert {(bool(each["keywords"]), bool(each["added"])) for each in told} >= {
        (True, True),
        (True, False),
        (False, False),
    }
